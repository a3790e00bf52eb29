import { ReceiptLink } from "@/components/history/receipt-link";
import { useList } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { ListView } from "@/components/ui/list/list-view";
import { Panel } from "@/components/ui/panel";
import { historyLook } from "@/components/ui/status/looks";
import { listClusters } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import type { HistoryRow } from "@/lib/server/views/fleet";

const MOST_EVENTS = 5;

export function RecentHistory() {
  const query = useList<HistoryRow>(urls.history());
  const all = (
    <Link className="link" href={urls.history()}>
      All history
    </Link>
  );
  return (
    <Panel title="Recent history" aside={all}>
      <ListView noun="events" query={query} empty={{ title: "No history yet" }}>
        {({ rows }) => (
          <ul className="divide-y">
            {rows.slice(0, MOST_EVENTS).map((row) => (
              <li key={row.id} className="flex flex-wrap gap-x-3 px-4 py-2">
                <span className="min-w-26 shrink-0">
                  <Badge {...historyLook(row)} />
                </span>
                <span className="min-w-0 wrap-anywhere max-sm:order-last max-sm:w-full sm:flex-1">
                  <ReceiptLink {...row} />{" "}
                  <span className="text-muted">
                    {row.isInstall ? "install" : row.about}
                    {row.clusterCount > 0 && ` on ${listClusters(row.clusters, 3, row.clusterCount)}`}
                  </span>
                </span>
                <span className="ml-auto text-muted">
                  <Time at={row.at} />
                </span>
              </li>
            ))}
          </ul>
        )}
      </ListView>
    </Panel>
  );
}
