import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { ReleaseLinks } from "@/components/ui/name-links";
import { listSome } from "@/components/ui/text/format";
import type { HistoryRow } from "@/lib/server/views/fleet";

/** A row's releases, which lead to its receipt while it has one. */
export function ReceiptLink({ about, receipt, releases, releaseCount }: HistoryRow) {
  const names = listSome(releases, 4, releaseCount);
  return receipt ? (
    <Link className="link font-medium" href={urls[about](receipt)}>
      {names}
    </Link>
  ) : (
    <span className="font-medium">
      <ReleaseLinks names={releases} most={4} total={releaseCount} />
    </span>
  );
}
