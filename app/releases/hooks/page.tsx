export { HooksScreen as default } from "@/components/releases/hooks-screen";

export const metadata = { title: "Hooks of a release" };
