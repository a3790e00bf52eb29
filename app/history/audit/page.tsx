export { AuditScreen as default } from "@/components/audit/audit-screen";

export const metadata = { title: "Audit log" };
