export { TrialScreen as default } from "@/components/history/trial/trial-screen";

export const metadata = { title: "Trial" };
