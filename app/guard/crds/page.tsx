export { CrdsScreen as default } from "@/components/guard/crds-screen";

export const metadata = { title: "CRDs" };
