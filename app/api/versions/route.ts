import { answer } from "@/lib/dashboard/api";

export const GET = () => answer(({ versions }) => versions.list());
