import { DEPLOYMENT_STATES, HISTORY_KINDS } from "@/lib/server/views/fleet";
import { listQuery, oneOf } from "../queries";
import { route } from "../route";

export const FLEET_ROUTES = [
  route({
    method: "GET",
    path: "/status",
    summary: "The gate's state, the data's age, unread clusters and counts",
    answers: "Status",
    answer: ({ dashboard, visitor }) => dashboard.status(visitor.user),
  }),
  route({
    method: "GET",
    path: "/bundles",
    summary: "Bundles, worst first",
    query: listQuery({ state: oneOf(DEPLOYMENT_STATES) }),
    answers: "Bundles",
    answer: ({ dashboard, search }) => dashboard.bundles(search),
  }),
  route({
    method: "GET",
    path: "/clusters",
    summary: "Clusters, worst first",
    query: listQuery({ state: oneOf(DEPLOYMENT_STATES), access: oneOf(["read", "connecting", "unread"]) }),
    answers: "Clusters",
    answer: ({ dashboard, search }) => dashboard.clusters(search),
  }),
  route({
    method: "GET",
    path: "/history",
    summary: "Recent holds and decisions, newest first",
    query: listQuery({ kind: oneOf(HISTORY_KINDS), about: oneOf(["deletion", "upgrade"]) }),
    answers: "History",
    answer: ({ dashboard, search }) => dashboard.history(search),
  }),
];
