"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { CircleHelp } from "lucide-react";
import { useQueryState } from "nuqs";
import { PlannedAt } from "@/components/deletions/plan/storage-facts";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { CommitLink } from "@/components/ui/commit-link";
import { Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { ClusterLinks } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { Scroller } from "@/components/ui/scroller";
import { SearchSelect } from "@/components/ui/search-select";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { clusterName, count, listSome } from "@/components/ui/text/format";
import type { PolicyChange } from "@/lib/reporting/audit/types";
import type { AuditDetail } from "@/lib/server/views/audit";
import { actorOf, eventLook, subjectOf, utcTime } from "./looks";
import { StoredPlans } from "./stored-plans";
import { entryUrl } from "./urls";

const WHAT = "this entry";
const ALL = "*";
const DECISIONS = [
  "approved",
  "blocked",
  "keep",
  "rescued",
  "rescue-recorded",
  "refused",
  "approved-ahead",
  "approval-withdrawn",
  "promoted",
  "freeze-broken",
  "revert-approved",
  "revert-started",
];

function PolicyTexts({ before, after }: PolicyChange) {
  return (
    <div className="grid gap-4 md:grid-cols-2">
      {Object.entries({ Before: before, After: after }).map(([title, text]) => (
        <Panel key={title} title={title}>
          {text === undefined ? (
            <p className="px-4 py-3 text-muted">{title === "After" ? "It is gone." : "None is recorded."}</p>
          ) : (
            <Scroller label={`The policy ${title.toLowerCase()}`}>
              <pre className="px-4 py-3 font-mono text-xs">{text}</pre>
            </Scroller>
          )}
        </Panel>
      ))}
    </div>
  );
}

function Plans({ entry }: { entry: AuditDetail }) {
  const [cluster, choose] = useQueryState("cluster");
  const { kind, clusters, plans, withoutPlan, isCut } = entry;
  return (
    <>
      <div className="flex flex-wrap items-end justify-between gap-2">
        <h2 className="text-base font-semibold">
          {DECISIONS.includes(kind) ? "The plan as it was shown" : "The plan at the time"}
        </h2>
        {clusters.length > 1 && (plans.length > 0 || isCut || cluster) && (
          <SearchSelect
            label="Cluster"
            values={[ALL, ...clusters]}
            value={cluster ?? ALL}
            nameOf={(id) => (id === ALL ? "All clusters" : clusterName(id))}
            onChange={(id) => choose(id === ALL ? null : id)}
          />
        )}
      </div>
      {isCut && (
        <Callout tone="unknown" icon={CircleHelp} title="These plans are too large to show at once">
          <p>Some are left out. Choose a cluster.</p>
        </Callout>
      )}
      {plans.length > 0 && withoutPlan > 0 && (
        <Callout
          tone="unknown"
          icon={CircleHelp}
          title={`The plans of ${count(withoutPlan, "item")} are missing or incomplete here`}
        />
      )}
      {plans.length > 0 ? (
        <PlannedAt value={entry.at}>
          <StoredPlans plans={plans} />
        </PlannedAt>
      ) : (
        <p className="text-muted">
          This entry has no plan.{" "}
          <Link className="link" href={urls.audit({ q: entry.releases[0] })}>
            See the other entries about {entry.releases[0]}
          </Link>
        </p>
      )}
    </>
  );
}

export function EntryScreen({ id }: { id: string }) {
  const [cluster] = useQueryState("cluster");
  const { data, error, refetch } = useSteadyQuery({
    ...get<AuditDetail>(entryUrl(id, { cluster })),
    placeholderData: keepPreviousData,
    // An entry never changes, so a change of the fleet need not load its plans again.
    staleTime: "static",
  });
  if (!data)
    return error ? <Failed as="h1" what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />;
  const look = eventLook(data);
  const commit = data.plans[0]?.cause.commit;
  return (
    <div className="space-y-4">
      <Link className="link" href={urls.audit()}>
        Audit log
      </Link>
      <div className="card mt-2 space-y-2 p-4">
        <div className="flex flex-wrap gap-2">
          <Badge {...look} />
          {data.risk && <Badge {...RISK_LOOKS[data.risk]} />}
        </div>
        <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">
          {look.label}: {listSome(data.releases)}
        </h1>
        <p className="whitespace-pre-line wrap-anywhere">{data.why}</p>
        <Facts
          facts={{
            By: <span title={data.by}>{actorOf(data)}</span>,
            When: <time dateTime={data.at}>{utcTime(data.at)}</time>,
            Subject: subjectOf(data),
            Clusters: data.clusters.length > 0 && <ClusterLinks names={data.clusters} />,
            [data.about === "drift" ? "Details" : "Cause"]: data.cause,
            Source: commit?.url && <CommitLink commit={commit} />,
            Review: data.review && (
              <Link className="link" href={urls.review(data.review)}>
                Open the review
              </Link>
            ),
          }}
        />
      </div>
      {data.policy ? <PolicyTexts {...data.policy} /> : data.about !== "freeze" && <Plans entry={data} />}
    </div>
  );
}
