import pLimit from "p-limit";
import { BackgroundCache } from "@/lib/cluster/background-cache";
import { holdsUpgrades, isRegistered, recordsIn } from "@/lib/cluster/gate-records";
import type { Guards } from "@/lib/cluster/guards";
import { Readings } from "@/lib/cluster/readings";
import type { Source } from "@/lib/cluster/source";
import { heldUpgrade } from "@/lib/fleet/progress";
import { releaseOf, stagedReleaseOf } from "@/lib/fleet/release-name";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { Records } from "@/lib/holds/lookups";
import { deferralOf } from "@/lib/holds/phases";
import type { KubeClient } from "@/lib/kube/client";
import { addressText, idOf } from "@/lib/kube/object";
import { upgradeCause } from "@/lib/plan/causes/staged";
import { digest } from "@/lib/plan/coverage";
import { doubtingUpdates } from "@/lib/plan/hazards/failed-updates";
import type { Plan } from "@/lib/plan/types";
import { unknownUpgrade } from "@/lib/plan/upgrade/plan";
import type { UpgradePlanner } from "../upgrade/planner";
import { mayHaveLeftovers } from "./earlier-deployment";
import { GatePlans } from "./gate-plans";
import type { PendingItem } from "./items";
import { LazyValue } from "./lazy-value";
import { withPromisedUndo } from "./recovery-terms";
import { READING_LIFETIME_MS, settled } from "./settled";
import { type Staged, stagedIn } from "./staged";

const PARALLEL_PLANS = 8;

const targetOf = (deployment: BundleDeployment) => {
  const { spec } = deployment;
  return `${idOf(deployment)} ${digest([spec?.stagedDeploymentID, spec?.downstreamResourcesGeneration])}`;
};

/** Keeps the plans of new versions up to date, without ever making its caller wait for a cluster or a chart. */
export class UpgradeTracker {
  private readonly readings: Readings;
  private readonly plans: BackgroundCache<Plan[]>;
  private readonly gatePlans: GatePlans;
  private readonly planner: UpgradePlanner;
  private readonly guards?: Guards;
  private readonly limit = pLimit(PARALLEL_PLANS);
  private readonly latest: LazyValue<PendingItem[]>;

  constructor(
    private readonly source: Source,
    { planner, client, guards }: { planner: UpgradePlanner; client?: KubeClient; guards?: Guards },
    onChange?: () => void,
  ) {
    this.latest = new LazyValue(() => this.itemsWith(recordsIn(source)), onChange);
    const { changed } = this.latest;
    this.planner = planner;
    this.guards = guards;
    this.readings = new Readings(source, READING_LIFETIME_MS);
    this.plans = new BackgroundCache(READING_LIFETIME_MS, changed);
    this.gatePlans = new GatePlans(source, client, changed);
    source.subscribe(changed);
  }

  items(): PendingItem[] {
    return this.latest.get();
  }

  /** The same, once the plans that they lack have arrived. A page gives `since`, and waits for none that began earlier. */
  settledItems(since?: number): Promise<PendingItem[]> {
    return settled(
      () => (since === undefined ? this.latest.withoutLag() : this.items()),
      () => [...this.plans.awaited(since), ...this.gatePlans.awaited(since)],
    );
  }

  /** Plans these items anew. */
  async refresh(items: PendingItem[]) {
    const notBefore = Date.now();
    await Promise.all(
      items.map(({ staged }) => staged && this.plans.fresh({ ...this.cacheRequestOf(staged), notBefore })),
    );
  }

  itemsWith(records: Records): PendingItem[] {
    const { source } = this;
    return stagedIn(source.fleet(), records, holdsUpgrades(source)).flatMap(({ deployment, ...rest }) => {
      const cause = upgradeCause(source.fleet(), deployment);
      const planned =
        this.plans.peek(this.cacheRequestOf(deployment)) ?? this.placeholderPlans({ deployment, ...rest });
      const known = planned.length ? planned : this.deferredInstall({ deployment, ...rest });
      const plans = doubtingUpdates(source.fleet(), known, isRegistered(source));
      const item = { ...rest, cause, staged: deployment, uninstalls: [], plans };
      const context = { source, policies: records.policies, guards: this.guards, willBeHeld: holdsUpgrades(source) };
      return plans.length ? withPromisedUndo(this.gatePlans.withGatePlans(item), context) : [];
    });
  }

  /** A first install that touches nothing has no plan. One that waits for a freeze or a wave must be seen all the same. */
  private deferredInstall({ deployment, hold }: Staged): Plan[] {
    if (!hold || (!deferralOf(hold.status) && !hold.status.heard)) return [];
    const { release, ...subject } = this.subjectOf(deployment);
    const basis = this.source.cluster(subject.cluster).state === "read" ? "cluster" : "status";
    const nothing = { objects: [], hooks: [], notes: [], unknowns: [] };
    return [{ ...subject, ...nothing, release: addressText(release), action: "upgrade", risk: "routine", basis }];
  }

  private subjectOf(deployment: BundleDeployment) {
    const fleet = this.source.fleet();
    return {
      cluster: fleet.clusterIdOf(deployment),
      bundle: deployment.metadata.name,
      release: stagedReleaseOf(deployment),
      cause: upgradeCause(fleet, deployment),
    };
  }

  /** What the gate has only just stopped is safe, and mostly passes within a moment. So is a first install. */
  private placeholderPlans({ deployment, hold }: Staged): Plan[] {
    if (hold ? !hold.status.plans : heldUpgrade(deployment) || !deployment.status?.release) return [];
    return [unknownUpgrade(this.subjectOf(deployment), "The new version is still being read", "cluster")];
  }

  private cacheRequestOf(deployment: BundleDeployment) {
    const { source, planner } = this;
    const cluster = source.fleet().clusterIdOf(deployment);
    const { state, installed } = source.cluster(cluster);
    const names = [releaseOf(deployment), stagedReleaseOf(deployment)].map(addressText);
    const releases = installed?.readable.filter((release) => names.includes(addressText(release)));
    const version = JSON.stringify([
      [state, deployment.spec?.valuesHash, deployment.status?.release],
      releases?.map(({ revision, status }) => [revision, status]),
    ]);
    const load = async () => {
      const began = Date.now();
      const read = () => this.readings.since(began, cluster);
      const request = { deployment, read, hasLeftovers: mayHaveLeftovers(source, deployment) };
      const { plans } = await this.limit(() => planner.plan({ ...request, fleet: source.fleet() }));
      return plans;
    };
    return { key: targetOf(deployment), version, load };
  }
}
