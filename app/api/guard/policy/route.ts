import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request) => answer(({ guard }) => guard.policies(queryOf(request)));

export const POST = (request: Request) =>
  answer(async ({ guard }) => guard.save(await request.json().catch(() => undefined)));
