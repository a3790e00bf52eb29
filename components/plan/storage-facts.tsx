import { Time } from "@/components/ui/time";
import { formatBytes } from "@/components/util/format";
import type { Storage } from "@/lib/plan/types";

export const sizeOf = ({ bytes }: Storage) => (bytes === undefined ? "Size unknown" : formatBytes(bytes));

export function Backup({ storage: { lastBackupAt } }: { storage: Storage }) {
  if (lastBackupAt === undefined) return <span className="text-muted">backup unknown</span>;
  if (lastBackupAt === "") return <span className="font-medium text-danger">no backup</span>;
  return (
    <span className="text-muted">
      backed up <Time at={lastBackupAt} />
    </span>
  );
}
