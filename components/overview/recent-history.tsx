import { ReceiptLink } from "@/components/history/receipt-link";
import { useList } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { ListView } from "@/components/ui/list/list-view";
import { ClusterLinks } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { historyLook } from "@/components/ui/status/looks";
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
          // One grid, so that the column of badges is as wide as the longest.
          <ul className="grid grid-cols-[auto_minmax(0,1fr)_auto] gap-x-3 divide-y">
            {rows.slice(0, MOST_EVENTS).map((row) => (
              <li key={row.id} className="col-span-full grid grid-cols-subgrid px-4 py-2">
                <span className="max-sm:col-span-2">
                  <Badge {...historyLook(row)} />
                </span>
                <span className="wrap-anywhere max-sm:order-last max-sm:col-span-full">
                  <ReceiptLink {...row} />{" "}
                  <span className="text-muted">
                    {row.isInstall ? "install" : row.about}
                    {row.clusterCount > 0 && " on "}
                    <ClusterLinks names={row.clusters} total={row.clusterCount} />
                  </span>
                </span>
                <span className="text-right text-muted">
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
