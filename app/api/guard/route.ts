import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer(({ guard }) => guard.coverage(queryOf(request)));
