"use client";

import { CloudOff, History } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { useDrift, useDriftRow } from "@/components/shell/api/drift-queries";
import { useFreshness } from "@/components/shell/api/live-updates";
import { hasStatus } from "@/components/shell/api/request";
import { urls } from "@/components/shell/navigation/urls";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { ComparisonView } from "@/components/ui/diff/comparison-view";
import { useNoise } from "@/components/ui/diff/use-diff-params";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Placeholder } from "@/components/ui/placeholder";
import { clusterName } from "@/components/ui/text/format";
import { AcceptDrift } from "./actions/accept-drift";
import { Acceptances } from "./actions/acceptances";
import { Revert } from "./actions/revert";
import { TakeIntoGit } from "./actions/take-into-git";
import { ClusterChoice } from "./cluster-choice";
import { CheckAgain } from "./coverage-panel";
import { ObjectHeader } from "./object-header";

const WHAT = "this object";
const CHOICE = { cluster: parseAsString, against: parseAsString };

export function ObjectScreen({ id }: { id: string }) {
  const [{ cluster, against }, choose] = useQueryStates(CHOICE);
  const [noise, setNoise] = useNoise();
  const { data, error, refetch, isPlaceholderData } = useDriftRow(id, {
    cluster,
    against,
    noise: noise ? "true" : null,
  });

  const isGone = hasStatus(error, 404);
  const failure = error && (
    <div className="card">
      {isGone ? (
        <Gone />
      ) : (
        <Failed as="h1" what={WHAT} message={error.message} onRetry={refetch}>
          {against && <Button onClick={() => choose({ against: null })}>Compare with what Fleet deployed</Button>}
        </Failed>
      )}
    </div>
  );
  if (!data) return failure ?? <Loading what={WHAT} />;
  const shown = cluster && data.clusters.includes(cluster) ? cluster : data.cluster;
  return (
    <>
      {isGone && failure}
      {/* A revert ends the drift while its dialog still has the outcome to tell. A dialog is not inside this element. */}
      <div hidden={isGone} className="space-y-4">
        {error && (
          <Callout role="alert" tone="warning" icon={CloudOff} title="Stale: this comparison could not be refreshed">
            <p>{error.message}</p>
          </Callout>
        )}
        <ObjectHeader drift={data} />
        <Acceptances drift={data} />
        {cluster && cluster !== shown && (
          <Callout role="status" tone="info" icon={History}>
            <p>
              {clusterName(cluster)} is no longer among this row's clusters, so {clusterName(shown)} is shown.
            </p>
          </Callout>
        )}
        <div className="flex flex-wrap items-end gap-3">
          <ClusterChoice drift={data} cluster={shown} against={against} onChoose={choose} />
          <span className="flex-1" />
          <Revert drift={data} />
          <TakeIntoGit drift={data} />
          <AcceptDrift drift={data} />
          <CheckAgain />
        </div>
        <ComparisonView
          comparison={data.comparison}
          outdated={isPlaceholderData}
          noise={{ shown: noise, show: setNoise }}
          authors={!against}
          rightUnknown={!against && (!data.liveKnown || (data.state === "unknown" && !data.comparison.right))}
          sides={against ? [clusterName(shown), clusterName(against)] : ["Desired", "Live"]}
        />
      </div>
    </>
  );
}

/** A server that has not finished checking knows of no drift, which does not mean that this one is over. */
function Gone() {
  const { data, error, refetch } = useDrift();
  const freshness = useFreshness();
  if (error || freshness.state === "failed") {
    return <Failed as="h1" what={WHAT} message={error?.message ?? freshness.message} onRetry={refetch} />;
  }
  if (!data || data.coverage.checking > 0 || freshness.state === "loading") return <Loading what={WHAT} />;
  return (
    <Placeholder as="h1" icon={History} title="This drift is no longer listed">
      <p>It was corrected, or its cluster can no longer be checked.</p>
      <Link className="link" href={urls.drift()}>
        See what has drifted now
      </Link>
    </Placeholder>
  );
}
