import { present } from "@/lib/base/collections";
import { Readings } from "@/lib/cluster/readings";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { hasNews } from "@/lib/fleet/progress";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, CLUSTERS } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import { secretsOf } from "@/lib/masking/release-secrets";
import { valuesSources } from "@/lib/masking/values-from";
import type { Plan } from "@/lib/plan/types";
import type { Renderer } from "@/lib/render/renderer";
import { DesiredVersions } from "../forecast/what-if/desired-versions";
import { UpgradePlanner } from "../upgrade/planner";

const READING_LIFETIME_MS = 3_600_000;

/** An upgrade that is planned both from the source and from its masked copy, to see whether masks change the plan. */
export interface MaskingTrial {
  deployment: BundleDeployment;
  /** The place of one of its Bundle's targets, whose options a what-if could give it. By default, what is staged. */
  target?: number;
}

/** Everything that is pending, each deployment with values of its own from its cluster, and each target once. */
export function trialsOf(source: Source, fleet: Fleet, deployments: readonly BundleDeployment[]): MaskingTrial[] {
  const staged = deployments.filter((each) => hasNews(each) || valuesSources(each.spec?.stagedOptions).length);
  const placed = deployments.filter((each) => fleet.clusterOf(each) && !isAgentBundle(each.metadata.name));
  const deployment = placed.find((each) => source.cluster(fleet.clusterIdOf(each)).state === "read") ?? placed[0];
  const targets = (deployment && fleet.bundleOf(deployment)?.spec?.targets) ?? [];
  return [
    ...staged.map((each) => ({ deployment: each })),
    ...present(targets.map(({ doNotDeploy }, target) => deployment && !doNotDeploy && { deployment, target })),
  ];
}

/** All of a plan but its words, and what merely changes: a checksum of a masked value is another checksum. */
const essenceOf = ({ release, action, risk, objects, upgrade }: Plan) => [
  [release, action, risk, Boolean(upgrade)],
  objects.map(({ kind, namespace, name, outcome }) => [kind, namespace, name, outcome]),
  upgrade?.parts
    .filter(({ change }) => change !== "changed" && change !== "unknown")
    .map(({ id, change }) => id + change),
  upgrade?.warnings.map(({ code }) => code),
];

/** Runs trials on one source. */
export class TrialRunner {
  private readonly planner: UpgradePlanner;
  private readonly desiredVersions: DesiredVersions;
  private readonly readings: Readings;

  constructor(
    source: Source,
    private readonly fleet: Fleet,
    renderer: Renderer,
  ) {
    this.planner = new UpgradePlanner(source, renderer);
    this.desiredVersions = new DesiredVersions(source);
    this.readings = new Readings(source, READING_LIFETIME_MS);
  }

  /** `secrets` are those that only a rendering shows: whatever the chart puts into a Secret. */
  async run(trial: MaskingTrial) {
    const { fleet } = this;
    const deployment = fleet.find(BUNDLE_DEPLOYMENTS, idOf(trial.deployment)) ?? trial.deployment;
    const desired = await this.desiredBy(deployment, trial.target);
    const read = () => this.readings.since(0, fleet.clusterIdOf(deployment));
    const { plans } = await this.planner.plan({ fleet, deployment, desired, read });
    const allSecrets = plans.flatMap(
      ({ upgrade }) => this.planner.partVersionsOf(upgrade?.key ?? "")?.allSecrets ?? [],
    );
    return {
      ...trial,
      essence: JSON.stringify(plans.map(essenceOf)),
      secrets: allSecrets.flatMap(secretsOf),
    };
  }

  private desiredBy(deployment: BundleDeployment, at: number | undefined) {
    const bundle = this.fleet.bundleOf(deployment);
    const cluster = this.fleet.find(CLUSTERS, this.fleet.clusterIdOf(deployment));
    const target = at === undefined ? undefined : bundle?.spec?.targets?.[at];
    return bundle && cluster && target && this.desiredVersions.after({ to: { bundle, cluster, targets: [target] } });
  }
}

export type TrialResult = Awaited<ReturnType<TrialRunner["run"]>>;
