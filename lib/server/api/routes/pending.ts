import { z } from "zod";
import { comparisonSchema } from "@/lib/drift/types";
import { RISKS } from "@/lib/plan/types";
import { withWorstItems } from "@/lib/server/dashboard/abridged";
import { decisionRequest } from "@/lib/server/dashboard/decisions/decide";
import { DELETION_STATES } from "@/lib/server/views/fleet";
import { deletionDetailSchema, deletionSummarySchema, listSchemaOf } from "../../views/fleet";
import { listQuery, oneOf, text } from "../queries";
import { route } from "../route";

const PENDING = listQuery({ risk: oneOf(RISKS), state: oneOf(DELETION_STATES) });

export const PENDING_ROUTES = [
  route({
    method: "GET",
    path: "/deletions",
    summary: "Pending deletions, one for each cause, most urgent first",
    query: PENDING,
    answers: listSchemaOf(deletionSummarySchema),
    answer: ({ dashboard, search }) => dashboard.deletions(search),
  }),
  route({
    method: "GET",
    path: "/deletions/{id}",
    summary: "One deletion, with its items and their plans. With `brief`, only the worst items, up to 150 kB",
    query: z.object({ brief: oneOf(["true", "false"]) }),
    answers: deletionDetailSchema,
    async answer({ dashboard, id, query, visitor }) {
      const detail = await dashboard.deletion(id, visitor);
      return query.brief === "true" ? withWorstItems(detail) : detail;
    },
  }),
  route({
    method: "GET",
    path: "/upgrades",
    summary: "New versions of bundles that have not rolled out, one for each cause",
    query: PENDING,
    answers: listSchemaOf(deletionSummarySchema),
    answer: ({ dashboard, search }) => dashboard.upgrades(search),
  }),
  route({
    method: "GET",
    path: "/upgrades/parts",
    summary: "One changed object or hook of an upgrade, or its values. Answers 404 once that plan is forgotten",
    query: z.object({ key: text("A plan's upgrade.key"), part: text("The id of one of its upgrade.parts") }),
    answers: comparisonSchema,
    answer: ({ dashboard, whole, visitor, search }) => dashboard.upgradePart(search, whole.within(visitor, "deploy")),
  }),
  route({
    method: "GET",
    path: "/upgrades/{id}",
    summary: "One upgrade, with its items and their plans",
    answers: deletionDetailSchema,
    answer: ({ dashboard, id, visitor }) => dashboard.upgrade(id, visitor),
  }),
  route({
    method: "POST",
    path: "/decisions",
    summary: "Decides on items exactly as they were shown. Answers 409, and decides nothing, when one has changed",
    body: decisionRequest,
    status: 201,
    answers: z.object({ name: z.string() }),
    answer: ({ dashboard, body, visitor }) => dashboard.decide(body, visitor),
  }),
  route({
    method: "GET",
    path: "/decisions/{id}",
    summary:
      "The decision that was stored for this `requestId`. Answers 404 while none is, and 409 if it came too late",
    answers: z.object({ name: z.string() }),
    answer: ({ dashboard, id }) => dashboard.decisionFor(id),
  }),
];
