import { comparisonSchema } from "@/lib/drift/types";
import { DETAIL, HOOKS, VALUES } from "@/lib/server/dashboard/releases/pages";
import { RELEASE_ORIGINS } from "@/lib/server/views/releases";
import { listSchemaOf } from "../../views/fleet";
import { releaseClustersSchema, releaseDetailSchema, releaseHooksSchema, releaseRowSchema } from "../../views/releases";
import { CLUSTER, listQuery, oneOf } from "../queries";
import { route } from "../route";

export const RELEASE_ROUTES = [
  route({
    method: "GET",
    path: "/releases",
    summary: "Helm releases",
    query: listQuery({ origin: oneOf(RELEASE_ORIGINS), cluster: CLUSTER }),
    answers: listSchemaOf(releaseRowSchema),
    answer: ({ dashboard, search }) => dashboard.releases.list(search),
  }),
  route({
    method: "GET",
    path: "/releases/clusters",
    summary: "The clusters that have a Helm release",
    answers: releaseClustersSchema,
    answer: ({ dashboard }) => dashboard.releases.clusters(),
  }),
  route({
    method: "GET",
    path: "/releases/detail",
    summary: "One release, with its revisions and its peers on other clusters",
    query: DETAIL,
    answers: releaseDetailSchema,
    answer: ({ dashboard, search }) => dashboard.releases.detail(search),
  }),
  route({
    method: "GET",
    path: "/releases/hooks",
    summary: "The hooks of `revision`, each compared with that of `from`",
    query: HOOKS,
    answers: releaseHooksSchema,
    answer: ({ dashboard, search }) => dashboard.releases.hooks(search),
  }),
  route({
    method: "POST",
    path: "/releases/values",
    summary: "Compares values, and changes nothing. With no `left`, it takes the chart's defaults",
    body: VALUES,
    answers: comparisonSchema,
    answer: ({ dashboard, body }) => dashboard.releases.values(body),
  }),
];
