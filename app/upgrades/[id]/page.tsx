import { UpgradeScreen } from "@/components/upgrades/detail/upgrades-screen";

export const metadata = { title: "Pending upgrade" };

export default async function UpgradePage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <UpgradeScreen key={id} id={decodeURIComponent(id)} />;
}
