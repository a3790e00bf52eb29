export { RulesScreen as default } from "@/components/drift/rules-screen";

export const metadata = { title: "Ignore rules" };
