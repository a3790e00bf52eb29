import { createContext, useContext } from "react";
import { formatAge, formatBytes } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import type { PlannedObject, Storage } from "@/lib/plan/types";

/** When the plans within were made, if they are stored ones. */
export const PlannedAt = createContext<string | undefined>(undefined);

const BEFORE = { some: "earlier", none: "just before" };

export const sizeOf = ({ bytes }: Storage) => (bytes === undefined ? "Size unknown" : formatBytes(bytes));

export function Backup({ storage: { lastBackupAt } }: { storage: Storage }) {
  const plannedAt = useContext(PlannedAt);
  if (lastBackupAt === undefined) return <span className="text-muted">backup unknown</span>;
  if (lastBackupAt === "") return <span className="font-medium text-danger">no backup</span>;
  return (
    <span className="text-muted">
      backed up {plannedAt ? formatAge(lastBackupAt, Date.parse(plannedAt), BEFORE) : <Time at={lastBackupAt} />}
    </span>
  );
}

/** Whether what is destroyed can be brought back. */
export function Undo({ undo }: Pick<PlannedObject, "undo">) {
  return (
    undo && (
      <span data-tone={undo.isPossible ? "success" : "danger"} className="block text-xs font-medium text-tone">
        {undo.text}.
      </span>
    )
  );
}
