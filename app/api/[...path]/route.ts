import { owner } from "@/lib/access/visitor";
import { ROUTES } from "@/lib/api/routes";
import { apiOf } from "@/lib/api/serve";
import { sharedDashboard } from "@/lib/dashboard/api";

function answer(request: Request) {
  const dashboard = sharedDashboard();
  return apiOf(ROUTES).fetch(request, { dashboard, visitor: owner(dashboard.setup.live?.user ?? "") });
}

export { answer as GET, answer as POST };
