import { answer, queryOf } from "@/lib/dashboard/api";

export const GET = (request: Request, { params }: { params: Promise<{ id: string }> }) =>
  answer(async (dashboard) => dashboard.drift.detail((await params).id, queryOf(request)));
