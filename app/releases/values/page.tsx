export { ValuesScreen as default } from "@/components/releases/values-screen";

export const metadata = { title: "Values of a release" };
