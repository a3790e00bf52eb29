import { z } from "zod";
import { RISKS } from "@/lib/plan/types";
import { HttpError } from "@/lib/server/http-error";
import { listSchemaOf } from "@/lib/server/views/fleet";
import { reviewDetailSchema, reviewReportSchema, reviewRowSchema } from "@/lib/server/views/reviews";
import { listQuery, oneOf } from "../queries";
import { route } from "../route";

const MOST_GIT_REPOS = 200;

const reviewRequest = z.strictObject({
  gitRepos: z
    .array(
      z.strictObject({
        id: z.string().max(400).describe("The GitRepo's NAMESPACE/NAME"),
        bundles: z.string().describe("All that `fleet apply -o -` prints for it. What this lacks is pruned"),
      }),
    )
    .min(1, "Name a GitRepo")
    .max(MOST_GIT_REPOS, `A review can have at most ${MOST_GIT_REPOS} GitRepos`),
  commit: z.string().max(100).optional(),
  title: z
    .string()
    .transform((title) => title.slice(0, 300))
    .optional(),
  notes: z
    .array(z.string().transform((note) => note.slice(0, 1_000)))
    .transform((notes) => notes.slice(0, 20))
    .optional(),
  url: z.string().max(1_000).optional().describe("Of the pull request"),
  isPartial: z
    .boolean()
    .optional()
    .describe("Set when the merge also reaches a GitRepo that the sender may not review. That part is then unknown"),
});

export const REVIEW_ROUTES = [
  route({
    method: "POST",
    path: "/reviews",
    summary: "Plans the merge of a checkout, and stores that as a review. `holdfast review --server` sends it",
    body: reviewRequest,
    answers: reviewReportSchema,
    answer({ whole, visitor, body }) {
      const reviewing = whole.within(visitor, "review");
      if (!reviewing)
        throw new HttpError(403, "You lack the permission to review. An admin can bind the role holdfast-reviewer.");
      return reviewing.reviews.plan(body, visitor);
    },
  }),
  route({
    method: "GET",
    path: "/reviews",
    summary: "Reviews, newest first",
    query: listQuery({ risk: oneOf(RISKS) }),
    answers: listSchemaOf(reviewRowSchema),
    answer: ({ dashboard, search, visitor }) => dashboard.reviews.list(search, visitor),
  }),
  route({
    method: "GET",
    path: "/reviews/{id}",
    summary: "One review, with its plans and what has become of its approvals",
    answers: reviewDetailSchema,
    answer: ({ dashboard, id, visitor }) => dashboard.reviews.detail(id, visitor),
  }),
];
