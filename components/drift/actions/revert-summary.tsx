import { Ban, CircleCheck, CircleHelp, Hourglass, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import { Consequences } from "@/components/deletions/decision/consequences";
import { combinePlans } from "@/components/deletions/plan/combined-plan";
import { Remarks } from "@/components/deletions/plan/remarks";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { count, listClusters } from "@/components/ui/text/format";
import { groupBy, unique } from "@/lib/base/collections";
import type { RevertItem, RevertResult } from "@/lib/server/views/revert";

const clustersOf = (items: { cluster: string }[]) => listClusters(items.map(({ cluster }) => cluster));

/** What the preview found, with equal clusters together. */
export function RevertSummary({ items }: { items: RevertItem[] }) {
  const planned = useMemo(
    () => items.flatMap(({ cluster, plan }) => (plan ? [{ title: plan.bundle, cluster, plans: [plan] }] : [])),
    [items],
  );
  const { notes, isRoutine } = useMemo(() => combinePlans(planned), [planned]);
  const alike = groupBy(
    items.filter(({ plan }) => plan),
    ({ changes, how, plan }) => JSON.stringify([changes, how, plan?.risk]),
  );
  const refused = groupBy(
    items.filter(({ refusal }) => refusal),
    ({ refusal }) => refusal,
  );
  const unseen = unique(items.flatMap(({ plan }) => plan?.upgrade?.unseen ?? []));
  return (
    <>
      {[...alike].map(([key, same]) => (
        <section key={key} className="space-y-1.5 rounded-lg border px-4 py-3 wrap-anywhere">
          <h3 className="flex flex-wrap items-center gap-2 font-medium">
            {same[0].plan && <Badge {...RISK_LOOKS[same[0].plan.risk]} />} On {clustersOf(same)}
          </h3>
          <CappedList values={unique(same[0].changes)} most={8} className="space-y-0.5">
            {(change) => <li key={change}>{change}</li>}
          </CappedList>
        </section>
      ))}
      {[...refused].map(([why, same]) => (
        <Callout key={why} tone="warning" icon={Ban} title={`Not on ${clustersOf(same)}`}>
          <p>{why}</p>
        </Callout>
      ))}
      {notes.length > 0 && <Remarks remarks={notes} />}
      {planned.length > 0 && !isRoutine && <Consequences items={planned} />}
      {isRoutine && unseen.length > 0 && (
        <p className="text-muted wrap-anywhere">What this plan cannot see: {unseen.join(" ")}</p>
      )}
    </>
  );
}

const OUTCOME_LOOKS = {
  reverted: { tone: "success", icon: CircleCheck, title: "Reverted on" },
  refused: { tone: "warning", icon: Ban, title: "Not reverted on" },
  failed: { tone: "danger", icon: TriangleAlert, title: "Failed on" },
  "awaits-approval": { tone: "info", icon: Hourglass, title: "Not reverted yet on" },
  "not-seen": { tone: "unknown", icon: CircleHelp, title: "Outcome not seen on" },
} as const;

export function RevertOutcomes({ outcomes, left }: Pick<RevertResult, "outcomes"> & { left: number }) {
  return (
    <div role="status" className="space-y-2">
      {[...groupBy(outcomes, ({ result, message }) => result + message)].map(([key, same]) => {
        const { title, ...look } = OUTCOME_LOOKS[same[0].result];
        return (
          <Callout key={key} {...look} title={`${title} ${clustersOf(same)}`}>
            {same[0].message && <p>{same[0].message}</p>}
          </Callout>
        );
      })}
      {left > 0 && <p className="text-muted">There is no outcome for {count(left, "more cluster")}.</p>}
    </div>
  );
}
