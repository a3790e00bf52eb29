import { urls } from "@/components/navigation/urls";
import { Link } from "@/components/ui/link";
import { listSome } from "@/components/util/format";
import type { HistoryRow } from "@/lib/dashboard/views";

/** A row's releases, which lead to its receipt while it has one. */
export function ReceiptLink({ about, receipt, releases, releaseCount }: HistoryRow) {
  const names = listSome(releases, 4, releaseCount);
  return receipt ? (
    <Link className="link font-medium" href={urls[about](receipt)}>
      {names}
    </Link>
  ) : (
    <span className="font-medium">{names}</span>
  );
}
