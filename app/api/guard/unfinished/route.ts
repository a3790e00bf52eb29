import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer(({ guard }) => guard.unfinished(queryOf(request)));

export const POST = (request: Request) =>
  answer(async ({ guard }) => guard.askToFinish(await request.json().catch(() => undefined)));
