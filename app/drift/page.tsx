export { DriftScreen as default } from "@/components/drift/drift-screen";

export const metadata = { title: "Drift" };
