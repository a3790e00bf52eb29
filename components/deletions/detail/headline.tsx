import { Badge } from "@/components/ui/badge";
import { CommitLink } from "@/components/ui/commit-link";
import { ClusterLinks, ReleaseLinks } from "@/components/ui/name-links";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { PendingBadges } from "@/components/ui/status/state-badges";
import { useSubject } from "@/components/ui/status/subject";
import { sentence } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import type { DeletionDetail, DeletionSummary } from "@/lib/server/views/fleet";
import { unnamedReleases } from "../plan/unnamed-releases";

type Pending = DeletionSummary | DeletionDetail;

/** The holds of one page can come from different commits, and none of those then stands for all. */
function commitOf(deletion: Pending) {
  const [first, ...rest] = "items" in deletion ? deletion.items.flatMap(({ plans }) => plans[0]?.cause ?? []) : [];
  return rest.every(({ commit }) => commit?.id === first?.commit?.id) ? first?.commit : undefined;
}

export function Headline({ deletion, as: Heading }: { deletion: Pending; as: "h1" | "h2" }) {
  const { headline, risk, since, cause, clusters, releases } = deletion;
  const { notHeld } = useSubject();
  return (
    <div className="min-w-0 space-y-1.5 wrap-anywhere">
      <div className="flex flex-wrap items-center gap-2 text-xs text-muted">
        <PendingBadges deletion={deletion} notHeld={notHeld} />
        <Badge {...RISK_LOOKS[risk]} />
        {since && (
          <span>
            Began <Time at={since} />
          </span>
        )}
      </div>
      <Heading className="text-2xl font-semibold tracking-tight sm:text-3xl">{headline}</Heading>
      <p className="text-[0.9375rem]">
        On{" "}
        <span className="font-medium">
          <ClusterLinks names={clusters} most={5} />
        </span>
        {unnamedReleases(deletion).length > 0 && (
          <>
            , for the releases{" "}
            <span className="font-medium">
              <ReleaseLinks names={releases} most={5} />
            </span>
          </>
        )}
        .
      </p>
      <p className="max-w-3xl text-muted">
        {sentence(cause)} <CommitLink commit={commitOf(deletion)} />
      </p>
    </div>
  );
}
