export { DeletionsScreen as default } from "@/components/deletions/deletions-screen";

export const metadata = { title: "Pending deletions" };
