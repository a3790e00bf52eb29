import { someOf, unique } from "@/lib/base/collections";
import type { ClusterIndex } from "@/lib/plan/cluster-index";
import type { Reading } from "@/lib/plan/plan";
import type { Plan } from "@/lib/plan/types";
import { releaseAlone } from "@/lib/plan/upgrade/context";
import { planUpgrade, type UpgradeInput, type UpgradePlan } from "@/lib/plan/upgrade/plan";
import type { InstalledRelease } from "./installed-release";
import { withLiveObjects } from "./live";

/** Reads as much of a cluster as an upgrade's plan needs. */

export const withUnknowns = (plan: Plan, ...doubts: string[]): Plan => ({
  ...plan,
  risk: plan.risk === "routine" && doubts.length ? "unknown" : plan.risk,
  unknowns: [...plan.unknowns, ...doubts],
});

/** A snapshot that was made by hand may lack the very objects in which the release alone showed harm. */
function planOnCluster(upgrade: UpgradeInput, alone: UpgradePlan, index: ClusterIndex): UpgradePlan {
  const whole = planUpgrade(upgrade, index);
  const unread = alone.pairs.flatMap(({ before }) => (before && !index.isComplete(before) ? before.kind : []));
  const isHarmful = alone.warnings.length > 0 && alone.plan.risk !== "unknown";
  if (whole.plan.risk !== "routine" || !unread.length || !isHarmful) return whole;
  return {
    ...alone,
    plan: withUnknowns(
      alone.plan,
      `No ${someOf(unique(unread))} was read, so the plan uses the Helm release record instead of the live objects`,
    ),
  };
}

/** Many upgrades can be judged from the release alone. Only the rest need the whole cluster. */
export async function planOn(
  given: UpgradeInput,
  { reader, isFirst }: InstalledRelease & { isFirst: boolean },
  read: () => Promise<Reading>,
) {
  const upgrade = reader ? await withLiveObjects(given, reader) : given;
  const alone = planUpgrade(upgrade, releaseAlone(upgrade));
  // Only by its hooks, or by taking it over, can a first install harm what is there already.
  const needsCluster = isFirst ? alone.plan.hooks.length > 0 || alone.touchesWhatIsThere : alone.needsCluster;
  if (!reader || !needsCluster) return alone;
  const reading = await read();
  if (!("unread" in reading)) return planOnCluster(upgrade, alone, reading);
  const plan: Plan = { ...withUnknowns(alone.plan, reading.unread), basis: "status" };
  return { ...alone, touchesWhatIsThere: true, plan };
}
