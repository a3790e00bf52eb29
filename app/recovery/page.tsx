export { RecoveryScreen as default } from "@/components/recovery/recovery-screen";

export const metadata = { title: "Recovery" };
