import { answer } from "@/lib/dashboard/api";

export const POST = (request: Request) =>
  answer(async ({ guard }) => guard.preview(await request.json().catch(() => undefined)));
