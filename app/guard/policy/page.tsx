export { PolicyScreen as default } from "@/components/guard/policy-screen";

export const metadata = { title: "Guard policy" };
