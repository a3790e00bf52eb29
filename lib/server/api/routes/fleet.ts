import { HISTORY_KINDS } from "@/lib/server/views/fleet";
import { DEPLOYMENT_STATES } from "../../views/constants";
import { bundleRowSchema, clusterRowSchema, historyRowSchema, listSchemaOf, statusSchema } from "../../views/fleet";
import { listQuery, oneOf } from "../queries";
import { route } from "../route";

export const FLEET_ROUTES = [
  route({
    method: "GET",
    path: "/status",
    summary: "The gate's state, the data's age, unread clusters and counts",
    answers: statusSchema,
    answer: ({ dashboard, visitor }) => dashboard.status(visitor.user),
  }),
  route({
    method: "GET",
    path: "/bundles",
    summary: "Bundles, worst first",
    query: listQuery({ state: oneOf(DEPLOYMENT_STATES) }),
    answers: listSchemaOf(bundleRowSchema),
    answer: ({ dashboard, search }) => dashboard.bundles(search),
  }),
  route({
    method: "GET",
    path: "/clusters",
    summary: "Clusters, worst first",
    query: listQuery({ state: oneOf(DEPLOYMENT_STATES), access: oneOf(["read", "connecting", "unread"]) }),
    answers: listSchemaOf(clusterRowSchema),
    answer: ({ dashboard, search }) => dashboard.clusters(search),
  }),
  route({
    method: "GET",
    path: "/history",
    summary: "Recent holds and decisions, newest first",
    query: listQuery({ kind: oneOf(HISTORY_KINDS), about: oneOf(["deletion", "upgrade"]) }),
    answers: listSchemaOf(historyRowSchema),
    answer: ({ dashboard, search }) => dashboard.history(search),
  }),
];
