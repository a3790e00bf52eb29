export { AuditScreen as default } from "@/components/history/audit/audit-screen";

export const metadata = { title: "Audit log" };
