import { z } from "zod";
import { HISTORY_KINDS } from "@/lib/server/views/fleet";
import { DEPLOYMENT_STATES } from "../../views/constants";
import {
  bundleDetailSchema,
  clusterDetailSchema,
  deploymentDetailSchema,
  deploymentRowSchema,
} from "../../views/deployments";
import { bundleRowSchema, clusterRowSchema, historyRowSchema, listSchemaOf, statusSchema } from "../../views/fleet";
import { BUNDLE, CLUSTER, listQuery, oneOf } from "../queries";
import { route } from "../route";

const [bundleId, clusterId] = [BUNDLE.unwrap(), CLUSTER.unwrap()];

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
    path: "/bundles/detail",
    summary: "One bundle: its source, targets, charts and what it waits for",
    query: z.object({ id: bundleId }),
    answers: bundleDetailSchema,
    answer: ({ dashboard, query }) => dashboard.deployments.bundle(query.id),
  }),
  route({
    method: "GET",
    path: "/clusters/detail",
    summary: "One cluster: its agent, its route and what it waits for",
    query: z.object({ id: clusterId }),
    answers: clusterDetailSchema,
    answer: ({ dashboard, query }) => dashboard.deployments.cluster(query.id),
  }),
  route({
    method: "GET",
    path: "/deployments",
    summary: "Each bundle on each of its clusters, worst first",
    query: listQuery({
      state: oneOf(DEPLOYMENT_STATES),
      ready: oneOf(["true", "false"]),
      bundle: BUNDLE,
      cluster: CLUSTER,
    }),
    answers: listSchemaOf(deploymentRowSchema),
    answer: ({ dashboard, search }) => dashboard.deployments.list(search),
  }),
  route({
    method: "GET",
    path: "/deployments/detail",
    summary: "One bundle on one cluster: its error, failing pods, events, objects and revisions",
    query: z.object({ bundle: bundleId, cluster: clusterId }),
    answers: deploymentDetailSchema,
    answer: ({ dashboard, query }) => dashboard.deployments.deployment(query.bundle, query.cluster),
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
