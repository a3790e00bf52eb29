import { answer } from "@/lib/dashboard/api";

export const GET = () => answer((dashboard) => dashboard.status());
