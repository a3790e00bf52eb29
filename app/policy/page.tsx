export { PolicyScreen as default } from "@/components/policy/policy-screen";

export const metadata = { title: "Policy" };
