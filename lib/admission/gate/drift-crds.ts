import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { DRIFT_NOTICES } from "@/lib/drift/notices";
import type { Crd } from "@/lib/kube/resources";
import { RISKS } from "@/lib/plan/types";
import { column, crd, FREE_FORM_OBJECT, listOf, shaped, text } from "../webhook/manifests";

const texts = listOf(text);

/** Every reader trusts these types, so one record that was written by hand must not be able to have others. */
function withOptional(required: Record<string, object>, optional: Record<string, object>) {
  return { ...shaped(required), properties: { ...required, ...optional } };
}

const object = withOptional({ apiVersion: text, kind: text, name: text }, { namespace: text });
const actionSpec = withOptional(
  { action: text, by: text, at: text, reason: text, bundle: text, object, clusters: texts, changes: texts },
  {
    ...{ requestId: text, until: text, planSet: text, row: text, brokeFreeze: text },
    ...{ fingerprints: texts, ends: texts },
    risk: { ...text, enum: [...RISKS] },
    awaitsApproval: { type: "boolean" },
  },
);
const OBJECT_COLUMNS = [column("Kind", ".spec.object.kind"), column("Object", ".spec.object.name")];

export const DRIFT_CRDS: Crd[] = [
  crd(
    DRIFT_ACTIONS,
    {
      spec: actionSpec,
      status: FREE_FORM_OBJECT,
    },
    [column("Action", ".spec.action"), ...OBJECT_COLUMNS, column("By", ".spec.by"), column("Until", ".spec.until")],
  ),
  crd(DRIFT_NOTICES, { spec: FREE_FORM_OBJECT }, [...OBJECT_COLUMNS, column("News", ".spec.news.at")]),
];
