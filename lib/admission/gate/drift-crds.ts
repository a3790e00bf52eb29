import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { DRIFT_NOTICES } from "@/lib/drift/notices";
import type { Crd } from "@/lib/kube/resources";
import { column, crd, FREE_FORM_OBJECT, listOf, shaped, text } from "../webhook/manifests";

const texts = listOf(text);
const object = shaped({ apiVersion: text, kind: text, name: text });
const OBJECT_COLUMNS = [column("Kind", ".spec.object.kind"), column("Object", ".spec.object.name")];

export const DRIFT_CRDS: Crd[] = [
  crd(
    DRIFT_ACTIONS,
    {
      spec: shaped({
        action: text,
        by: text,
        at: text,
        reason: text,
        bundle: text,
        object,
        clusters: texts,
        changes: texts,
      }),
      status: FREE_FORM_OBJECT,
    },
    [column("Action", ".spec.action"), ...OBJECT_COLUMNS, column("By", ".spec.by"), column("Until", ".spec.until")],
  ),
  crd(DRIFT_NOTICES, { spec: FREE_FORM_OBJECT }, [...OBJECT_COLUMNS, column("News", ".spec.news.at")]),
];
