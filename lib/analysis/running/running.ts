import pLimit from "p-limit";
import { present } from "@/lib/base/collections";
import { lastValue, oncePer } from "@/lib/base/memo";
import { slices } from "@/lib/base/slices";
import { recordsIn } from "@/lib/cluster/gate-records";
import type { ClusterAccess, Source } from "@/lib/cluster/source";
import type { DriftFinding } from "@/lib/drift/release/finding";
import { staleSince } from "@/lib/fleet/agent";
import { bundleIdOf } from "@/lib/fleet/fleet";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import { type BundleDeployment, CLUSTERS } from "@/lib/fleet/types";
import type { Labels } from "@/lib/kube/object";
import { MASKS } from "@/lib/masking/mask";
import type { Renderer } from "@/lib/render/renderer";
import type { Checked, ClusterScan } from "../drift-scan/cluster-scan";
import type { DriftScanPart } from "../drift-scan/drift-scan";
import { lacksStaged, lagOf, stalledIn } from "./behind";
import { FleetVersions } from "./from-fleet";
import { ReleaseVersions, showsReported } from "./from-release";
import { imageDriftIn } from "./image-drift";
import type { Watch } from "./jobs";
import { sharedList, sharedRunning } from "./shared";
import { AGENTS, type Running, type Version } from "./types";

/** What runs on one cluster. It is the same object until any of this changes. */
export interface ClusterRunning {
  id: string;
  labels: Labels;
  access: "read" | "connecting" | "no-route" | "unreachable";
  isAgentAbsent: boolean;
  /** In the order of their columns. Clusters that run the same have the same array. */
  running: Running[];
  /** The `NAMESPACE/NAME` of the bundle that stands in the column `AGENTS`. */
  agentBundle?: string;
  /** Set while some background work for it is still to be done. */
  isPending: boolean;
}

interface Entry {
  deployment: BundleDeployment;
  findings?: DriftFinding[];
  running: Running;
  /** Whether it rests on more than its deployment, its findings and the cluster's releases. */
  mayLag: boolean;
  isPending: boolean;
  watches?: (() => boolean)[];
}

interface Remembered {
  inputs: unknown[];
  releases: unknown[];
  entries: Entry[];
  watches: (() => boolean)[];
  result: ClusterRunning;
}

const CONNECTING: Version = {
  from: "release",
  state: "unknown",
  images: [],
  gap: { text: "Holdfast is connecting to the cluster.", isPending: true },
};
const HALF_APPLIED = { text: "Helm may have applied a part of the new version, so other images may run." };
const MASKED = { text: "A part of an image is masked, since it may come from a Secret." };
const NONE: never[] = [];
/** So few clusters are redone in one go. A pause lets a render start its program, which takes longer than they do. */
const WITHOUT_REST = 50;

/** A search for the real name would find nothing, which must not read as that it runs nowhere. */
function maskedGap({ images, unfinished }: Version, drifted: string[] = NONE) {
  const all = [...images, ...(unfinished?.images ?? NONE), ...drifted];
  return all.some((image) => image.search(MASKS) >= 0) ? MASKED : undefined;
}

const isSame = (a: readonly unknown[], b: readonly unknown[]) =>
  a.length === b.length && a.every((one, at) => one === b[at]);
const isAnyOutdated = (watches: (() => boolean)[] = NONE) => watches.some((isOutdated) => isOutdated());
const anyLacksStaged = oncePer((deployments: BundleDeployment[]) => deployments.some(lacksStaged));

function accessOf({ state, route }: ClusterAccess): ClusterRunning["access"] {
  if (state !== "unread") return state;
  return route === "none" ? "no-route" : "unreachable";
}

/** Says what runs on every cluster. It works only when it is asked, and redoes only what has changed since. */
export class RunningVersions {
  private readonly ofReleases: ReleaseVersions;
  private readonly ofFleet: FleetVersions;
  private readonly remembered = new Map<string, Remembered>();
  private readonly lastScans = lastValue<Map<string, ClusterScan>>();
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly source: Source,
    renderer: Renderer,
    private readonly driftScan: Pick<DriftScanPart, "clusters">,
  ) {
    this.ofReleases = new ReleaseVersions(source);
    this.ofFleet = new FleetVersions(source, renderer);
  }

  /** What is known now. The rest is found out in the background, for as long as someone keeps asking. */
  on(clusters: readonly string[]): Promise<ClusterRunning[]> {
    return this.inTurn(async () => {
      const rest = slices();
      const scans = this.scans();
      let redone = 0;
      const all: ClusterRunning[] = [];
      for (const id of clusters) {
        const before = this.remembered.get(id);
        const now = this.refreshed(id, before, scans.get(id)?.checked() ?? NONE);
        all.push(now.result);
        if (now === before) continue;
        this.remembered.set(id, now);
        if (++redone > WITHOUT_REST) await rest();
      }
      void this.worked();
      return all;
    });
  }

  /** Resolves once the background work that has been asked for is done. */
  async worked() {
    await Promise.all(this.allJobs().map((jobs) => jobs.work()));
  }

  stop() {
    for (const jobs of this.allJobs()) jobs.stop();
  }

  private scans() {
    const clusters = this.driftScan.clusters();
    return this.lastScans([clusters], () => {
      const scans = new Map(clusters.map((scan) => [scan.id, scan]));
      for (const id of this.remembered.keys()) if (!scans.has(id)) this.remembered.delete(id);
      return scans;
    });
  }

  private allJobs() {
    return [this.ofFleet.charts, this.ofFleet.renders, this.ofReleases.maskings];
  }

  private refreshed(id: string, before: Remembered | undefined, checked: Checked[]): Remembered {
    const fleet = this.source.fleet();
    const [deployments, cluster, access] = [fleet.deploymentsOn(id), fleet.find(CLUSTERS, id), this.source.cluster(id)];
    const [stalled, absentSince] = [stalledIn(fleet), staleSince(cluster, this.source.now())];
    const releases = [accessOf(access), access.installed];
    const holds = anyLacksStaged(deployments) && recordsIn(this.source).upgrades;
    const inputs = [deployments, cluster, checked, stalled.key, absentSince, holds, ...releases];
    if (before && isSame(before.inputs, inputs) && !isAnyOutdated(before.watches)) return before;

    const earlier = new Map(
      (before && isSame(before.releases, releases) ? before.entries : NONE).map((entry) => [entry.deployment, entry]),
    );
    const found = new Map(
      checked.filter(({ findings }) => findings.length).map((check) => [check.deployment.metadata.name, check]),
    );
    const entries = deployments.map((deployment) => {
      const check = found.get(deployment.metadata.name);
      // What was found under another revision says nothing of this one.
      const findings = check?.deployment.status?.release === deployment.status?.release ? check?.findings : undefined;
      const known = earlier.get(deployment);
      const isStalled = stalled.ids.size > 0 && stalled.ids.has(bundleIdOf(deployment));
      const stands = known && !known.mayLag && !isStalled && known.findings === findings;
      return stands && !isAnyOutdated(known.watches) ? known : this.entryOf(deployment, findings, id, isStalled);
    });

    const agent = deployments.find(isFleetsOwn);
    const result: ClusterRunning = {
      id,
      labels: cluster?.metadata.labels ?? {},
      access: accessOf(access),
      isAgentAbsent: Boolean(absentSince),
      running: sharedList(entries.map(({ running }) => running).sort((a, b) => (a.column < b.column ? -1 : 1))),
      agentBundle: agent && bundleIdOf(agent),
      isPending: entries.some(({ isPending }) => isPending),
    };
    const rest = (one: ClusterRunning) => JSON.stringify({ ...one, running: undefined });
    const isEqual = before && before.result.running === result.running && rest(before.result) === rest(result);
    const watches = entries.flatMap((entry) => entry.watches ?? NONE);
    return { inputs, releases, entries, watches, result: isEqual ? before.result : result };
  }

  private entryOf(
    deployment: BundleDeployment,
    findings: Entry["findings"],
    cluster: string,
    isStalled: boolean,
  ): Entry {
    const { source } = this;
    const watches: (() => boolean)[] = [];
    const watch: Watch = (isOutdated) => watches.push(isOutdated);
    const version = this.versionOf(deployment, cluster, watch);
    const lacksVersion = lacksStaged(deployment);
    const mayLag = isStalled || lacksVersion;
    const lag = mayLag
      ? lagOf(deployment, { fleet: source.fleet(), records: recordsIn(source), now: source.now() })
      : undefined;
    const wanted = lacksVersion ? this.ofFleet.wanted(deployment, cluster, watch) : undefined;
    const drift = findings && imageDriftIn(findings);
    const isFailed = version.unfinished?.status === "failed";
    const doubt = lag?.hasFailed && version.from === "fleet" ? HALF_APPLIED : drift?.gap;
    const running = sharedRunning({
      ...version,
      gap: version.gap ?? doubt ?? maskedGap(version, drift?.drifted),
      column: isFleetsOwn(deployment) ? AGENTS : bundleIdOf(deployment),
      drifted: drift?.drifted ?? NONE,
      isBehind: lag?.isBehind ?? false,
      hasFailed: lag?.hasFailed || isFailed,
      wanted: wanted?.chart,
      why: present([lag?.why, isFailed && !lag?.hasFailed && "Helm's newest revision failed."]).join(" ") || undefined,
    });
    const isPending = Boolean(version.gap?.isPending || wanted?.isPending);
    return { deployment, findings, running, mayLag, isPending, watches: watches.length ? watches : undefined };
  }

  private versionOf(deployment: BundleDeployment, cluster: string, watch: Watch) {
    const { state, installed } = this.source.cluster(cluster);
    if (state === "connecting") return CONNECTING;
    return installed && (state === "read" || showsReported(deployment, installed))
      ? this.ofReleases.of(deployment, cluster, installed, watch)
      : this.ofFleet.of(deployment, cluster, watch);
  }
}
