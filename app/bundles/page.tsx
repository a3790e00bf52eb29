export { BundlesScreen as default } from "@/components/bundles/bundles-screen";

export const metadata = { title: "Bundles" };
