import { answer } from "@/lib/dashboard/api";

export const POST = (request: Request) =>
  answer(async ({ whatIf }) => whatIf.report(await request.json().catch(() => undefined)));
