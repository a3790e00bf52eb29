import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer(({ whatIf }) => whatIf.object(queryOf(request)));
