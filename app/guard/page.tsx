export { CoverageScreen as default } from "@/components/guard/coverage-screen";

export const metadata = { title: "Guard" };
