import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer(({ versions }) => versions.reportAs(queryOf(request)));
