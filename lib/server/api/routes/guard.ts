import { z } from "zod";
import { policyDeletion, policyRequest } from "@/lib/server/dashboard/guard/policy";
import { CRD_STATES, PROTECTIONS } from "@/lib/server/views/guard";
import { listSchemaOf } from "../../views/fleet";
import {
  coverageRowSchema,
  crdListSchema,
  policiesSchema,
  policyPreviewSchema,
  policyTextSchema,
  unfinishedRowSchema,
} from "../../views/guard";
import { CLUSTER, listQuery, oneOf } from "../queries";
import { route } from "../route";

export const GUARD_ROUTES = [
  route({
    method: "GET",
    path: "/guard",
    summary: "Which clusters have the gate, the guard, both or neither",
    query: listQuery({ protection: oneOf(PROTECTIONS) }),
    answers: listSchemaOf(coverageRowSchema),
    answer: ({ dashboard, search }) => dashboard.guard.coverage(search),
  }),
  route({
    method: "GET",
    path: "/guard/crds",
    summary: "A cluster's CRDs, and whether each is protected",
    query: listQuery({ cluster: CLUSTER, state: oneOf(CRD_STATES) }),
    answers: crdListSchema,
    answer: ({ dashboard, search }) => dashboard.guard.crds(search),
  }),
  route({
    method: "GET",
    path: "/guard/policy",
    summary: "A cluster's guard policies, as YAML",
    query: z.object({ cluster: CLUSTER }),
    answers: policiesSchema,
    answer: ({ dashboard, search, visitor }) => dashboard.guard.policies(search, visitor),
  }),
  route({
    method: "POST",
    path: "/guard/policy",
    summary: "Stores a guard policy. Answers 409 when it has changed since `revision`",
    body: policyRequest,
    answers: policyTextSchema,
    answer: ({ dashboard, body, visitor }) => dashboard.guard.save(body, visitor),
  }),
  route({
    method: "POST",
    path: "/guard/policy/delete",
    summary: "Deletes a guard policy. Answers 409 when it has changed since `revision`",
    body: policyDeletion,
    answers: z.object({ name: z.string() }),
    answer: ({ dashboard, body, visitor }) => dashboard.guard.deletePolicy(body, visitor),
  }),
  route({
    method: "POST",
    path: "/guard/policy/preview",
    summary: "What a guard policy would match",
    body: policyRequest,
    answers: policyPreviewSchema,
    answer: ({ dashboard, body }) => dashboard.guard.preview(body),
  }),
  route({
    method: "GET",
    path: "/guard/unfinished",
    summary: "Releases that are half uninstalled",
    query: listQuery({}),
    answers: listSchemaOf(unfinishedRowSchema),
    answer: ({ dashboard, search, visitor }) => dashboard.guard.unfinished(search, visitor),
  }),
  route({
    method: "POST",
    path: "/guard/unfinished",
    summary: "Makes such an uninstall a pending deletion, and deletes nothing",
    body: z.object({ id: z.string() }),
    answers: z.object({ deletion: z.string() }),
    answer: ({ dashboard, body, visitor }) => dashboard.guard.askToFinish(body, visitor),
  }),
];
