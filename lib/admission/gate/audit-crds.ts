import type { Crd } from "@/lib/kube/resources";
import { AUDIT_ENTRIES } from "@/lib/reporting/audit/records";
import { NOTIFICATIONS } from "@/lib/reporting/notifications/records";
import { column, crd, listOf, shaped, text } from "../webhook/manifests";

const integer = { type: "integer" };
const texts = listOf(text);

export const AUDIT_CRDS: Crd[] = [
  crd(
    AUDIT_ENTRIES,
    {
      spec: shaped({
        sequence: integer,
        id: text,
        recordedAt: text,
        at: text,
        kind: text,
        about: text,
        why: text,
        workspaces: texts,
        items: listOf(shaped({ key: text, at: text, releases: texts, clusters: texts })),
      }),
    },
    [column("Event", ".spec.kind"), column("About", ".spec.about"), column("By", ".spec.by")],
  ),
  crd(
    NOTIFICATIONS,
    { spec: shaped({ receiver: text, path: text, id: text, covers: text, tries: integer, nextTryAt: text }) },
    [
      column("Receiver", ".spec.receiver"),
      column("Page", ".spec.path"),
      column("Sent", ".spec.sentAt"),
      column("Failure", ".spec.failure"),
    ],
  ),
];
