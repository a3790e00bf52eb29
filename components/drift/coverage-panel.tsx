import { CircleHelp, History, RefreshCw } from "lucide-react";
import { useCheckAgain } from "@/components/shell/api/drift-queries";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { MoreUnread } from "@/components/ui/list/more-unread";
import { ClusterLink, ClusterLinks } from "@/components/ui/name-links";
import { count, formatAge } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { groupBy, unique } from "@/lib/base/collections";
import type { DriftCoverage } from "@/lib/server/views/drift-coverage";
import { describeCoverage, describeWatching } from "./coverage";

const formatAsOf = (at: string, now: number) => formatAge(at, now, { some: "ago", none: "under a minute ago" });

export function CoverageLine({ coverage }: { coverage: DriftCoverage }) {
  const { watched, behind, behindClusters, oldest } = coverage;
  return (
    <>
      {describeCoverage(coverage)}.{watched > 0 && <span className="text-muted"> {describeWatching(coverage)}.</span>}
      {behindClusters > 0 && behind[0] && (
        <span data-tone="warning" className="font-medium text-tone">
          {" "}
          Not live on {count(behindClusters, "cluster")}: as of <Time at={behind[0].asOf} format={formatAsOf} />.
        </span>
      )}
      {!watched && !behindClusters && oldest && (
        <span className="text-muted">
          {" "}
          The oldest check began <Time at={oldest} />.
        </span>
      )}
      {coverage.checking > 0 && (
        <strong className="font-semibold text-accent"> Checking {count(coverage.checking, "cluster")}…</strong>
      )}
    </>
  );
}

export function CheckAgain({ checking = false }: { checking?: boolean }) {
  const { mutate, isPending, error } = useCheckAgain();
  return (
    <>
      <Button disabled={isPending} onClick={() => mutate()}>
        <RefreshCw className={checking || isPending ? "motion-safe:animate-spin" : ""} /> Check again
      </Button>
      {error && (
        <p role="alert" className="w-full text-danger">
          The check was not started. {error.message}
        </p>
      )}
    </>
  );
}

function Behind({ coverage: { behind, behindClusters } }: { coverage: DriftCoverage }) {
  return (
    <Callout tone="warning" icon={History} title="Not live, so a recent edit may be missing">
      <CappedList values={behind} most={3}>
        {({ cluster, asOf, reason }) => (
          <li key={cluster}>
            <ClusterLink id={cluster} /> is shown as of <Time at={asOf} format={formatAsOf} />: {reason}
          </li>
        )}
      </CappedList>
      {behindClusters > behind.length && <p>{count(behindClusters, "cluster")} in all</p>}
    </Callout>
  );
}

export function CoveragePanel({ coverage, failed }: { coverage?: DriftCoverage; failed: boolean }) {
  const gaps = [...groupBy(coverage?.unread ?? [], ({ reason }) => reason)];
  const waiting = failed ? "It is unknown what was checked." : "Finding out what was checked…";
  return (
    <section aria-label="Coverage" className="space-y-2">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
        <p role="status" className="min-w-0 flex-1">
          {coverage ? <CoverageLine coverage={coverage} /> : waiting}
        </p>
        <CheckAgain checking={Boolean(coverage?.checking)} />
      </div>
      {coverage && coverage.behindClusters > 0 && <Behind coverage={coverage} />}
      {coverage && gaps.length > 0 && (
        <Callout tone="unknown" icon={CircleHelp} title="Not checked, so more may have drifted than is shown">
          <CappedList values={gaps} most={3}>
            {([reason, unread]) => (
              <li key={reason}>
                <span className="font-medium">
                  <ClusterLinks names={unique(unread.map(({ cluster }) => cluster))} />
                </span>
                : {reason}
              </li>
            )}
          </CappedList>
          <MoreUnread of={coverage} />
        </Callout>
      )}
    </section>
  );
}
