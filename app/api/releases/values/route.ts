import { answer } from "@/lib/dashboard/api";

export const POST = (request: Request) =>
  answer(async ({ releases }) => releases.values(await request.json().catch(() => undefined)));
