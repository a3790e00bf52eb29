import { PointScreen } from "@/components/recovery/point-screen";

export const metadata = { title: "Recovery point" };

export default async function RecoveryPointPage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <PointScreen key={id} id={decodeURIComponent(id)} />;
}
