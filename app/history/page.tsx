export { HistoryScreen as default } from "@/components/history/history-screen";

export const metadata = { title: "History" };
