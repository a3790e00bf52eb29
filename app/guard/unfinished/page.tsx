export { UnfinishedScreen as default } from "@/components/guard/unfinished-screen";

export const metadata = { title: "Unfinished uninstalls" };
