import { RECOVERY_PARTS, RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import { column, crd, listOf, shaped, text } from "../webhook/manifests";

const integer = { type: "integer" };

/** The gate and the guard define these on their own cluster. Elsewhere they come with the first point. */
export const RECOVERY_CRDS = [
  crd(
    RECOVERY_POINTS,
    {
      spec: shaped({ title: text, release: text, cause: text, afterwards: text, days: integer }),
      status: shaped({
        phase: text,
        expires: { ...text, format: "date-time" },
        volumes: listOf(shaped({ claim: text, name: text, uid: text })),
        objects: integer,
        savedBytes: integer,
        parts: listOf(text),
        backups: listOf(text),
        events: listOf(shaped({ at: text, kind: text, text })),
      }),
    },
    [column("Title", ".spec.title"), column("Phase", ".status.phase"), column("Expires", ".status.expires")],
  ),
  crd(RECOVERY_PARTS, { spec: shaped({ data: text }) }, []),
];
