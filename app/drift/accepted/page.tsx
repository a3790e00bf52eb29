export { AcceptedScreen as default } from "@/components/drift/accepted-screen";

export const metadata = { title: "Accepted drift" };
