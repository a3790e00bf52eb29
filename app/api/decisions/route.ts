import { answer } from "@/lib/dashboard/api";

export const POST = (request: Request) =>
  answer(async (dashboard) => dashboard.decide(await request.json().catch(() => undefined)), 201);
