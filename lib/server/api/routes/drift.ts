import { z } from "zod";
import { comparisonSchema, DRIFT_STATES } from "@/lib/drift/types";
import { DETAIL, HOOKS, VALUES } from "@/lib/server/dashboard/releases/pages";
import { RELEASE_ORIGINS } from "@/lib/server/views/drift";
import {
  driftDetailSchema,
  driftListSchema,
  releaseDetailSchema,
  releaseHooksSchema,
  releaseRowSchema,
  ruleProblemRowSchema,
} from "../../views/drift";
import { listSchemaOf } from "../../views/fleet";
import { BUNDLE, CLUSTER, listQuery, oneOf, text } from "../queries";
import { route } from "../route";

export const DRIFT_ROUTES = [
  route({
    method: "GET",
    path: "/drift",
    summary: "Drifted objects, with the coverage and the counts. False alarms come only when asked for by state",
    query: listQuery({ state: oneOf(DRIFT_STATES), bundle: BUNDLE, cluster: CLUSTER }),
    answers: driftListSchema,
    answer: ({ dashboard, search }) => dashboard.drift.list(search),
  }),
  route({
    method: "GET",
    path: "/drift/rules",
    summary: "Ignore rules that do not work as meant",
    query: listQuery({ bundle: BUNDLE }),
    answers: listSchemaOf(ruleProblemRowSchema),
    answer: ({ dashboard, search }) => dashboard.drift.rules(search),
  }),
  route({
    method: "POST",
    path: "/drift/checks",
    summary: "Checks every cluster again",
    status: 202,
    answers: z.strictObject({}),
    answer: ({ dashboard }) => dashboard.drift.checkAgain(),
  }),
  route({
    method: "GET",
    path: "/drift/{id}",
    summary: "One drifted object, with its comparison. Answers 404 once the drift is gone",
    query: z.object({
      cluster: CLUSTER,
      against: text("Another cluster to compare it with"),
      noise: oneOf(["true", "false"]),
    }),
    answers: driftDetailSchema,
    answer: ({ dashboard, id, search }) => dashboard.drift.detail(id, search),
  }),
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
