import { emptinessOf } from "@/components/drift/coverage";
import { CoverageLine } from "@/components/drift/coverage-panel";
import { ObjectLink } from "@/components/drift/drift-columns";
import { DRIFT_LOOKS } from "@/components/drift/looks";
import { useDrift } from "@/components/shell/api/drift-queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { ListView } from "@/components/ui/list/list-view";
import { ClusterLinks } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { formatNumber } from "@/components/ui/text/format";
import { unique } from "@/lib/base/collections";

const MOST_ROWS = 4;

export function DriftCard() {
  const query = useDrift();
  const { coverage, total, accepted } = query.data ?? {};
  const gaps = unique(coverage?.unread.map(({ cluster }) => cluster) ?? []);
  const all = (
    <Link className="link" href={urls.drift()}>
      {total ? `See all ${formatNumber(total)}` : "Open Drift"}
    </Link>
  );
  return (
    <Panel title="Drift" aside={all}>
      <ListView
        noun="drifted objects"
        query={query}
        empty={coverage && emptinessOf(accepted ? "unaccepted drift" : "drift", coverage)}
      >
        {({ rows }) => (
          <ul className="divide-y">
            {rows.slice(0, MOST_ROWS).map((row) => (
              <li key={row.id} className="flex gap-x-3 px-4 py-2 max-sm:flex-col">
                <span className="w-26 shrink-0">
                  <Badge {...DRIFT_LOOKS[row.state]} />
                </span>
                <span className="min-w-0 wrap-anywhere">
                  <ObjectLink row={row} />{" "}
                  <span className="text-muted">
                    on <ClusterLinks names={row.clusters} total={row.clusterCount} />
                  </span>
                </span>
              </li>
            ))}
          </ul>
        )}
      </ListView>
      {coverage && (
        <p className="border-t px-4 py-2 text-xs text-muted wrap-anywhere">
          <CoverageLine coverage={coverage} />{" "}
          {gaps.length > 0 && (
            <>
              Not checked in full: <ClusterLinks names={gaps} total={coverage.unreadClusters} />.
            </>
          )}
        </p>
      )}
    </Panel>
  );
}
