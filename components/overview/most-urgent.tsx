import { ArrowRight } from "lucide-react";
import { useMemo } from "react";
import { Headline } from "@/components/deletions/detail/headline";
import { combinePlans } from "@/components/deletions/plan/combined-plan";
import { Figures } from "@/components/deletions/plan/figures";
import { DestroyedVolumes, EffectList } from "@/components/deletions/plan/loss-lists";
import { Unknowns } from "@/components/deletions/plan/remarks";
import { usePending } from "@/components/shell/api/queries";
import { urls, withParams } from "@/components/shell/navigation/urls";
import { buttonClass } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { DELETION_LOOKS } from "@/components/ui/status/looks";
import { count, formatNumber } from "@/components/ui/text/format";
import type { DeletionSummary } from "@/lib/server/views/fleet";

const WHAT = "its volumes and workloads";

export function MostUrgent({ deletion }: { deletion: DeletionSummary }) {
  const { data, error, refetch } = usePending(withParams(urls.deletion(deletion.id), { brief: "true" }));
  const combined = useMemo(() => data && combinePlans(data.items), [data]);
  const isPart = data && data.items.length < data.itemCount;
  const { impact, incomplete } = (!isPart && combined) || deletion;
  return (
    <section
      aria-label="Most urgent"
      data-tone={DELETION_LOOKS[deletion.state].tone}
      className="card space-y-4 border-l-4 border-l-tone p-4 sm:p-5"
    >
      <div className="flex items-start justify-between gap-4 max-sm:flex-col">
        <Headline deletion={deletion} as="h2" />
        <span data-row className="shrink-0">
          <Link href={urls.deletion(deletion.id)} className={buttonClass("primary")}>
            Review and decide <ArrowRight />
          </Link>
        </span>
      </div>
      <div className="rounded-lg bg-sunken px-4 py-3">
        <Figures clusters={deletion.clusterCount} impact={impact} incomplete={incomplete} />
      </div>
      {combined && (
        <>
          {isPart && (
            <p className="text-muted">
              Below are the worst {formatNumber(data.items.length)} of {count(data.itemCount, "item")}. Review them all
              before you decide.
            </p>
          )}
          <div className="grid grid-cols-1 gap-x-8 gap-y-4 empty:hidden lg:grid-cols-2">
            <DestroyedVolumes volumes={combined.volumes} />
            <EffectList title="Workloads that go down" effects={combined.workloads} />
          </div>
          <Unknowns combined={combined} />
        </>
      )}
      {!combined &&
        (error ? <Failed what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />)}
    </section>
  );
}
