import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer(({ releases }) => releases.list(queryOf(request)));
