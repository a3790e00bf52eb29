import { answer } from "@/lib/dashboard/api";

export const GET = (_: Request, { params }: { params: Promise<{ id: string }> }) =>
  answer(async (dashboard) => dashboard.upgrade((await params).id));
