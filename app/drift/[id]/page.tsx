import { ObjectScreen } from "@/components/drift/object-screen";

export const metadata = { title: "Drifted object" };

export default async function DriftRowPage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <ObjectScreen key={id} id={decodeURIComponent(id)} />;
}
