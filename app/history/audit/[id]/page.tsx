import { EntryScreen } from "@/components/history/audit/entry-screen";

export const metadata = { title: "Audit entry" };

export default async function EntryPage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <EntryScreen key={id} id={decodeURIComponent(id)} />;
}
