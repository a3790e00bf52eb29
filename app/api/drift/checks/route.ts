import { answer } from "@/lib/dashboard/api";

export const POST = () => answer((dashboard) => dashboard.drift.checkAgain(), 202);
