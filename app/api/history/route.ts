import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer((dashboard) => dashboard.history(queryOf(request)));
