import { Badge } from "@/components/ui/badge";
import { CappedList } from "@/components/ui/capped-list";
import { BundleLink, ClusterLink } from "@/components/ui/name-links";
import { StateBadges } from "@/components/ui/status/state-badges";
import { count, formatMinutes, formatNumber, sentence } from "@/components/ui/text/format";
import { Clock } from "@/components/ui/time";
import { sum } from "@/lib/base/collections";
import type { RolloutView, WaveView } from "@/lib/server/views/timing";
import { CLUSTER_LOOKS } from "./looks";

function Wave({ wave: { name, soakMinutes, states, clusters }, number }: { wave: WaveView; number?: number }) {
  const total = sum(Object.values(states));
  return (
    <li className="space-y-2 px-4 py-3 wrap-anywhere">
      <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
        <span className="font-semibold">{number ? `Wave ${number}: ${name}` : "All clusters"}</span>
        <span className="mr-auto text-xs text-muted">
          {count(total, "cluster")}
          {soakMinutes ? `, which must stay Ready for ${formatMinutes(soakMinutes)}` : ""}
        </span>
        {Object.keys(states).length > 1 && <StateBadges counts={states} looks={CLUSTER_LOOKS} />}
      </div>
      <CappedList values={clusters} className="space-y-1.5">
        {({ cluster, state, text, until }) => (
          <li key={cluster} className="flex gap-x-3 max-sm:flex-col">
            <span className="w-26 shrink-0">
              <Badge {...CLUSTER_LOOKS[state]} />
            </span>
            <span className="min-w-0">
              <span className="font-medium">
                <ClusterLink id={cluster} />
              </span>{" "}
              {until ? (
                <>
                  {text} until <Clock at={until} />.
                </>
              ) : (
                sentence(text)
              )}
            </span>
          </li>
        )}
      </CappedList>
      {total > clusters.length && (
        <p className="text-xs text-muted">Only the worst {formatNumber(clusters.length)} can be listed.</p>
      )}
    </li>
  );
}

export function Waves({
  rollout: { bundle, workspace, hasWaves, waves },
  isNamed,
}: {
  rollout: RolloutView;
  isNamed: boolean;
}) {
  return (
    <div className="border-b">
      {isNamed && (
        <h3 className="caption border-b bg-sunken px-4 py-1.5 wrap-anywhere">
          Bundle <BundleLink id={bundle} /> in {workspace}
        </h3>
      )}
      <ol className="divide-y">
        {waves.map((wave, at) => (
          <Wave key={wave.name} wave={wave} number={hasWaves ? at + 1 : undefined} />
        ))}
      </ol>
    </div>
  );
}
