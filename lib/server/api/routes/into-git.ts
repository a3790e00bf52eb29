import {
  gitPatchRequest,
  previewGitPatch,
  recordGitPatch,
  takenPatchRequest,
} from "../../dashboard/drift-actions/into-git";
import { gitPatchSchema, takenPatchSchema } from "../../views/git";
import { route } from "../route";

export const INTO_GIT_ROUTES = [
  route({
    method: "POST",
    path: "/drift/{id}/git-patch",
    summary: "Finds the patch that makes a row's drift permanent, and proves it by rendering. It records nothing",
    body: gitPatchRequest,
    answers: gitPatchSchema,
    answer: ({ dashboard, visitor, id, body }) => previewGitPatch(dashboard, visitor, id, body),
  }),
  route({
    method: "POST",
    path: "/drift/{id}/git-patch/taken",
    summary: "Records in the audit log that this patch was copied or downloaded",
    body: takenPatchRequest,
    status: 201,
    answers: takenPatchSchema,
    answer: ({ dashboard, visitor, id, body }) => recordGitPatch(dashboard, visitor, id, body),
  }),
];
