import { ReviewScreen } from "@/components/reviews/review-screen";

export const metadata = { title: "Review" };

export default async function ReviewPage({ params }: { params: Promise<{ id: string }> }) {
  const { id } = await params;
  return <ReviewScreen key={id} id={decodeURIComponent(id)} />;
}
