import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer(({ guard }) => guard.crds(queryOf(request)));
