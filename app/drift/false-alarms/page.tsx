export { FalseAlarmsScreen as default } from "@/components/drift/drift-screen";

export const metadata = { title: "Fleet's false alarms" };
