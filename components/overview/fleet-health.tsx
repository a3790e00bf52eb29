import { useStatus } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { CappedList } from "@/components/ui/capped-list";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { MoreUnread } from "@/components/ui/list/more-unread";
import { ClusterLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { ReadyMeter } from "@/components/ui/ready-meter";
import { LostAt } from "@/components/ui/status/lost-at";
import { StateLinks } from "@/components/ui/status/state-links";
import { count, formatNumber } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { Status } from "@/lib/server/views/fleet";

const WHAT = "the fleet";

export function FleetHealth() {
  const { data: status, error, refetch } = useStatus();
  const failed = status ? status.sync.state === "failed" : error;
  const known = status && !failed && status.sync.state !== "loading";
  return (
    <div className="min-w-0 space-y-4">
      <Panel title="Fleet health" aside={status?.fleetVersion && `Fleet ${status.fleetVersion}`}>
        {known && <Counts {...status} />}
        {failed && <Failed what={WHAT} message={status?.sync.message ?? error?.message} onRetry={refetch} />}
        {!known && !failed && <Loading what={WHAT} />}
      </Panel>
      {status && status.unread.length > 0 && (
        <Panel title="Unread clusters" aside="What would be lost there is unknown">
          <CappedList values={status.unread} most={4} className="divide-y *:px-4 *:py-2">
            {({ cluster, reason, lostAt }) => (
              <li key={cluster + reason} className="font-medium wrap-anywhere">
                <TwoLines below={reason}>
                  <ClusterLink id={cluster} /> <LostAt at={lostAt} />
                </TwoLines>
              </li>
            )}
          </CappedList>
          <MoreUnread of={status} className="border-t px-4 py-2" />
        </Panel>
      )}
    </div>
  );
}

function Counts({ counts, deploymentStates }: Status) {
  const unready = counts.deployments - counts.deploymentsReady;
  return (
    <div className="space-y-2 px-4 py-3">
      <div>
        <Link href={urls.deployments()} className="block rounded-xs hover:underline">
          <span className="caption block">Deployments ready</span>
          <ReadyMeter ready={counts.deploymentsReady} deployments={counts.deployments} />
        </Link>
      </div>
      {unready > 0 && (
        <p>
          <Link
            data-tone="danger"
            className="rounded-xs text-base font-semibold text-tone underline underline-offset-2"
            href={urls.deployments({ ready: "false" })}
          >
            {formatNumber(unready)} not ready
          </Link>
        </p>
      )}
      <StateLinks states={deploymentStates} />
      <p>
        <Link className="link" href={urls.bundles()}>
          {count(counts.bundles, "bundle")}
        </Link>{" "}
        on{" "}
        <Link className="link" href={urls.clusters()}>
          {count(counts.clusters, "cluster")}
        </Link>
      </p>
    </div>
  );
}
