import { z } from "zod";
import { POINT_PHASES } from "@/lib/holds/recovery-points";
import { endRequest, extendRequest, restoreRequest } from "../../dashboard/recovery/pages";
import { pointDetailSchema, pointListSchema, pointRowSchema } from "../../views/recovery";
import { listQuery, oneOf } from "../queries";
import { route } from "../route";

export const RECOVERY_ROUTES = [
  route({
    method: "GET",
    path: "/recovery",
    summary: "The recovery points of the clusters that have a route, those that end soonest first",
    query: listQuery({ phase: oneOf(POINT_PHASES) }),
    answers: pointListSchema,
    answer: ({ dashboard, search }) => dashboard.recovery.list(search),
  }),
  route({
    method: "GET",
    path: "/recovery/{id}",
    summary: "One recovery point, with the plan for restoring it",
    answers: pointDetailSchema,
    answer: ({ dashboard, id, visitor }) => dashboard.recovery.detail(id, visitor),
  }),
  route({
    method: "POST",
    path: "/recovery/{id}/restore",
    summary: "Begins to restore a point as its plan was shown. Answers 409, and does nothing, when that has changed",
    body: restoreRequest,
    status: 202,
    answers: z.object({ id: z.string() }),
    answer: ({ dashboard, id, body, visitor }) => dashboard.recovery.restore(id, body, visitor),
  }),
  route({
    method: "POST",
    path: "/recovery/{id}/extend",
    summary: "Keeps a point for some days more",
    body: extendRequest,
    answers: pointRowSchema,
    answer: ({ dashboard, id, body, visitor }) => dashboard.recovery.extend(id, body, visitor),
  }),
  route({
    method: "POST",
    path: "/recovery/{id}/end",
    summary: "Ends a point now, so that the volumes which it keeps are deleted",
    body: endRequest,
    answers: pointRowSchema,
    answer: ({ dashboard, id, body, visitor }) => dashboard.recovery.end(id, body, visitor),
  }),
];
