import { previewRevert, revert, revertPreviewRequest, revertRequest } from "../../dashboard/drift-actions/revert";
import { revertPreviewSchema, revertResultSchema } from "../../views/revert";
import { route } from "../route";

export const REVERT_ROUTES = [
  route({
    method: "POST",
    path: "/drift/{id}/revert-preview",
    summary: "What a revert of this drift would do on these clusters. It changes nothing",
    body: revertPreviewRequest,
    answers: revertPreviewSchema,
    answer: ({ dashboard, visitor, id, body }) => previewRevert(dashboard, visitor, id, body),
  }),
  route({
    method: "POST",
    path: "/drift/{id}/revert",
    summary: "Reverts this drift as it was previewed. Answers 409, and does nothing, if anything has changed since",
    body: revertRequest,
    answers: revertResultSchema,
    answer: ({ dashboard, visitor, id, body }) => revert(dashboard, visitor, id, body),
  }),
];
