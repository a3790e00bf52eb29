import { z } from "zod";
import { DRIFT_STATES } from "@/lib/drift/types";
import { acceptDrift, acceptRequest, endAcceptance } from "../../dashboard/drift-actions/accept";
import { accessTo, driftActionRequest } from "../../dashboard/drift-actions/store";
import {
  acceptedRowSchema,
  driftDetailSchema,
  driftListSchema,
  recordedActionSchema,
  ruleProblemRowSchema,
} from "../../views/drift";
import { listSchemaOf } from "../../views/fleet";
import { BUNDLE, CLUSTER, listQuery, oneOf, text } from "../queries";
import { route } from "../route";

export const DRIFT_ROUTES = [
  route({
    method: "GET",
    path: "/drift",
    summary:
      "Drifted objects, with the coverage and the counts. False alarms come only when asked for by state, and accepted drift never",
    query: listQuery({ state: oneOf(DRIFT_STATES), bundle: BUNDLE, cluster: CLUSTER }),
    answers: driftListSchema,
    answer: ({ dashboard, search }) => dashboard.drift.list(search),
  }),
  route({
    method: "GET",
    path: "/drift/accepted",
    summary: "Drift that is accepted, with who accepted it, why and until when",
    query: listQuery({ bundle: BUNDLE, cluster: CLUSTER }),
    answers: listSchemaOf(acceptedRowSchema),
    answer: ({ dashboard, search }) => dashboard.drift.accepted(search),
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
    async answer({ dashboard, id, search, visitor }) {
      const detail = await dashboard.drift.detail(id, search);
      return { ...detail, actions: accessTo(dashboard.setup, visitor, detail.clusters) };
    },
  }),
  route({
    method: "POST",
    path: "/drift/{id}/accept",
    summary: "Accepts drift for a time. Answers 409, and does nothing, when it has changed since it was shown",
    body: acceptRequest,
    answers: recordedActionSchema,
    answer: acceptDrift,
  }),
  route({
    method: "POST",
    path: "/drift/{id}/end-acceptance",
    summary: "Ends an acceptance early, so that the drift is listed again",
    body: driftActionRequest,
    answers: recordedActionSchema,
    answer: endAcceptance,
  }),
];
