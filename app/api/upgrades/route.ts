import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer((dashboard) => dashboard.upgrades(queryOf(request)));
