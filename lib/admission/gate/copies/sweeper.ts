import pLimit from "p-limit";
import type { RunningTasks } from "@/lib/admission/running-tasks";
import { contentCopyName } from "@/lib/analysis/upgrade/applied-copies";
import { present } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { lastValueOfEach, oncePerList } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS, CLUSTERS } from "@/lib/fleet/types";
import type { Hold } from "@/lib/holds/records";
import { addressText, type KubeObject } from "@/lib/kube/object";
import { NAMESPACES, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import type { GateContext } from "../context";
import { GATED_LABEL } from "../manifests";
import { type Needs, needsOf, versionOn } from "./needs";

const PARALLEL_CLUSTERS = 4;
const SOONEST_RETRY_MS = 250;
const RELIST_MS = 5 * 60_000;
const LATEST_RETRY_MS = 60 * 60_000;

/** A gate that is lifted leaves its labels, and one that is removed does not. */
const hasGatedLabel = (namespaces: KubeObject[]) => namespaces.some(({ metadata }) => metadata.labels?.[GATED_LABEL]);

const lastNeeds = lastValueOfEach<Needs & { keys: string }>();

function needsOn(source: Source, cluster: string) {
  const deployments = source.fleet().deploymentsOn(cluster);
  const { state } = source.cluster(cluster);
  return lastNeeds(deployments, [state], () => {
    const needs = needsOf(deployments, state);
    return { ...needs, keys: [needs.toCopy, needs.toKeep].map((list) => list.map(({ key }) => key)).join(" ") };
  });
}

const contentsIn = oncePerList(
  (all: Needs[]) =>
    new Set(all.flatMap(({ toKeep }) => present(toKeep.map(({ content }) => content)).map(contentCopyName))),
);

/** Fleet may purge a version the moment that it has passed. Without a copy the next upgrade waits, so this one need not. */
export async function copyBeforeClearing({ source, copies, log }: GateContext, { spec: { target } }: Hold) {
  const deployment = source.fleet().find(BUNDLE_DEPLOYMENTS, addressText(target));
  const id = deployment?.spec?.stagedDeploymentID;
  if (!id) return;
  const { state } = source.cluster(source.fleet().clusterIdOf(deployment));
  if (state === "read" || isFleetsOwn(deployment)) return;
  const { toCopy } = needsOf([deployment], state);
  await copies
    .copy([...toCopy, { ...versionOn(deployment, id), isNext: id !== deployment.status?.appliedDeploymentID }])
    .catch((error) => log(`Kept no copy of the new version of ${addressText(target)}: ${messageOf(error)}`));
}

/** Copies what reaches an unread cluster without a clearance, as while the gate is lifted, and deletes what is not needed. */
export class CopySweeper {
  private readonly turns = new Map<string, { keys: string; since: number; next: number }>();
  private readonly limit = pLimit(PARALLEL_CLUSTERS);
  private registration?: string;
  private relistAt = 0;
  private isStopped = false;

  constructor(
    private readonly context: GateContext,
    private readonly tasks: RunningTasks,
  ) {}

  sweep() {
    const { source } = this.context;
    const [registered] = source.all(VALIDATING_WEBHOOKS);
    if (!registered && !hasGatedLabel(source.all(NAMESPACES))) return;
    // A removal deletes the copies, and the gate may be installed again while this process runs.
    if (registered && registered.metadata.uid !== this.registration) {
      [this.registration, this.relistAt] = [registered.metadata.uid, 0];
      this.turns.clear();
    }
    for (const cluster of source.fleet().clusterIds()) {
      const turn = this.turns.get(cluster);
      if (turn?.keys !== needsOn(source, cluster).keys || Date.now() >= turn.next)
        this.tasks.once(`copying what is deployed on ${cluster}`, () => this.limit(() => this.update(cluster)));
    }
    this.tasks.once("deleting copies of Contents", () => this.pruneContents());
  }

  stop() {
    this.isStopped = true;
  }

  private async update(cluster: string) {
    const { source, copies } = this.context;
    if (this.isStopped || source.cluster(cluster).state === "connecting") return;
    const { toCopy, keys } = needsOn(source, cluster);
    const last = this.turns.get(cluster);
    const since = last?.keys === keys ? last.since : Date.now();
    const waitMs = Math.min(LATEST_RETRY_MS, Math.max(SOONEST_RETRY_MS, Date.now() - since));
    const turn = { keys, since, next: Date.now() + waitMs };
    this.turns.set(cluster, turn);
    const namespace = source.fleet().find(CLUSTERS, cluster)?.status?.namespace;
    // First, since a Secret holds only so much.
    if (namespace)
      await copies.pruneOptions(namespace, () => new Set(needsOn(source, cluster).toKeep.map(({ key }) => key)));
    if (await copies.copy(toCopy)) turn.next = Number.POSITIVE_INFINITY;
  }

  private async pruneContents() {
    const { source, copies } = this.context;
    if (Date.now() >= this.relistAt) {
      this.relistAt = Date.now() + RELIST_MS;
      if (await copies.relist()) this.turns.clear();
    }
    await copies.pruneContents(() =>
      contentsIn(
        source
          .fleet()
          .clusterIds()
          .map((cluster) => needsOn(source, cluster)),
      ),
    );
  }
}
