import { z } from "zod";
import { whatIfRequest } from "@/lib/server/dashboard/what-if";
import { HttpError } from "@/lib/server/http-error";
import { listSchemaOf } from "../../views/fleet";
import {
  editableObjectSchema,
  editableRowSchema,
  versionReportSchema,
  versionsSchema,
  whatIfReportSchema,
} from "../../views/upgrades";
import { listQuery, oneOf, text } from "../queries";
import { route } from "../route";

const MAY_NOT_DEPLOY =
  "Trying an edit renders charts against real clusters, so it needs the permission to create Bundles in that workspace. You can still try a deletion.";

export const FORECAST_ROUTES = [
  route({
    method: "GET",
    path: "/versions",
    summary: "The running versions of Rancher and Fleet, and the known later ones",
    answers: versionsSchema,
    answer: ({ dashboard }) => dashboard.versions.list(),
  }),
  route({
    method: "GET",
    path: "/versions/report",
    summary: "What a version of Rancher or of Fleet would delete",
    query: z.object({
      rancher: text("A version of Rancher"),
      fleet: text("Or one of Fleet"),
      format: oneOf(["json", "markdown"]),
    }),
    mediaTypes: ["text/markdown"],
    answers: versionReportSchema,
    answer: ({ dashboard, search }) => dashboard.versions.reportAs(search),
  }),
  route({
    method: "GET",
    path: "/what-if/objects",
    summary: "What can be edited in a trial",
    query: listQuery({ kind: oneOf(["Cluster", "ClusterGroup", "GitRepo"]) }),
    answers: listSchemaOf(editableRowSchema),
    answer: ({ dashboard, search }) => dashboard.whatIf.objects(search),
  }),
  route({
    method: "GET",
    path: "/what-if/object",
    summary: "One such object, as YAML",
    query: z.object({ id: text("KIND/NAMESPACE/NAME") }),
    answers: editableObjectSchema,
    answer: ({ dashboard, search }) => dashboard.whatIf.object(search),
  }),
  route({
    method: "POST",
    path: "/what-if",
    summary: "Plans a change, and makes none. `apply` takes the texts of files, and `delete` each KIND/NAMESPACE/NAME",
    body: whatIfRequest,
    answers: whatIfReportSchema,
    answer: ({ dashboard, whole, visitor, body }) => {
      // A chart can look up a Secret and spell it out, and a HelmOp can send its credentials anywhere.
      const trying = body.apply?.length ? whole.within(visitor, "deploy") : dashboard;
      if (!trying) throw new HttpError(403, MAY_NOT_DEPLOY);
      return trying.whatIf.report(body);
    },
  }),
];
