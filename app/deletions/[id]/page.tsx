import { DeletionScreen } from "@/components/deletions/detail/deletion-screen";

export const metadata = { title: "Pending deletion" };

export default async function DeletionPage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <DeletionScreen key={id} id={decodeURIComponent(id)} />;
}
