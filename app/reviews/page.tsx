export { ReviewsScreen as default } from "@/components/reviews/reviews-screen";

export const metadata = { title: "Reviews" };
