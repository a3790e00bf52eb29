export { ReleasesScreen as default } from "@/components/releases/releases-screen";

export const metadata = { title: "Releases" };
