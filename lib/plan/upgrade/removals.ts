import { present } from "@/lib/base/collections";
import { isKeptAtUpgrade } from "@/lib/helm/manifest";
import { isA, isTerminating, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { CLAIMS, VOLUMES, type Volume, type Workload } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import type { ObjectOutcomes } from "../object-outcomes";
import { templateClaims } from "../workloads";
import type { CheckContext } from "./check";
import type { Pair } from "./pairs";

/** The live object where there is one, nothing where it is known to be absent, and otherwise the stored one. */
export const liveOrStored = (index: ClusterIndex, stored: KubeObject) =>
  index.find(stored, stored.metadata) ?? (index.isComplete(stored) ? undefined : stored);

/** Helm deletes what the old manifest has and the new one lacks. `now` is the cluster before the upgrade. */
export function removeDropped(outcomes: ObjectOutcomes, now: ClusterIndex, pairs: Pair[], isFromStatus: boolean) {
  for (const { before, after, doubt } of pairs) {
    const object = before && (!after || doubt) && liveOrStored(now, before);
    if (!object) continue;
    if (isKeptAtUpgrade(object))
      outcomes.mark(object, "kept", "The new version drops it, but it is annotated helm.sh/resource-policy: keep");
    else if (doubt) outcomes.mark(object, "unknown", `Helm deletes it if the new version drops it. ${doubt}`);
    else if (isFromStatus)
      outcomes.remove(object, "The new version drops it. Whether a resource policy keeps it is unknown");
    else if (isKeptAtUpgrade(before))
      outcomes.remove(
        object,
        "The new version drops it, and an upgrade heeds only a keep annotation on the live object",
      );
    else outcomes.remove(object, "The new version drops it, so Helm deletes it");
  }
}

/** The objects of the old manifest that the new version drops, and that go. */
export const deletedByHelm = ({ pairs, outcomes }: CheckContext) =>
  present(pairs.map(({ before, after }) => !after && before)).filter((object) => outcomes.goes(object));

export function doubtUnfinished(outcomes: ObjectOutcomes, now: ClusterIndex, unfinished: KubeObject[], pairs: Pair[]) {
  const deployed = new Set(pairs.flatMap(({ before }) => (before ? objectKey(before) : [])));
  for (const stored of unfinished) {
    const object = !deployed.has(objectKey(stored)) && liveOrStored(now, stored);
    if (!object || isKeptAtUpgrade(object)) continue;
    const reason =
      "An unfinished deploy added it. If that was interrupted, the agent rolls it back first, which deletes this";
    outcomes.mark(object, "unknown", reason);
  }
}

/** The ordinals whose claims stay, if the upgrade can make Kubernetes delete any others. */
function keptOrdinals({ spec: old }: Workload, { spec }: Workload) {
  if (spec?.persistentVolumeClaimRetentionPolicy?.whenScaled !== "Delete") return undefined;
  // With no count on either side, an autoscaler has it. A count that is taken away goes back to 1.
  const count = spec.replicas ?? (old?.replicas === undefined ? Infinity : 1);
  const first = spec.ordinals?.start ?? 0;
  const isAsBefore =
    old?.persistentVolumeClaimRetentionPolicy?.whenScaled === "Delete" && first === (old.ordinals?.start ?? 0);
  return { first, count, mayBeFewer: !isAsBefore || count < (old.replicas ?? Infinity) };
}

/** Kubernetes deletes these, and Helm's manifests show nothing of it. */
export function removeScaledAway({ outcomes, continued, liveOf }: CheckContext) {
  for (const { before, after, isRenamed } of continued) {
    const kept = !isRenamed && keptOrdinals(before, after);
    // Someone may have scaled it up by hand, and the upgrade then sets it back.
    if (!kept || !(kept.mayBeFewer || kept.count < ((liveOf(after) as Workload)?.spec?.replicas ?? 0))) continue;
    outcomes.search(CLAIMS);
    for (const claim of templateClaims(outcomes.index, after)) {
      const ordinal = Number(claim.metadata.name.split("-").at(-1));
      if (ordinal < kept.first || ordinal >= kept.first + kept.count)
        outcomes.remove(
          claim,
          `StatefulSet ${after.metadata.name} scales down, and deletes the claims that it leaves`,
          after,
        );
    }
  }
}

/** People set `Retain` by hand to save the volume of a claim that was deleted by mistake, and that a pod still holds. */
function whyUnclaimed({ outcomes, seesCluster }: CheckContext, { spec, status }: Volume) {
  if (status?.phase === "Released" || status?.phase === "Failed") return "its claim has gone";
  const claim = spec?.claimRef && seesCluster() && outcomes.index.find(CLAIMS, spec.claimRef);
  return claim && (isTerminating(claim) || outcomes.goes(claim)) ? "its claim is being deleted" : undefined;
}

const retains = (volume: Volume) => (volume.spec?.persistentVolumeReclaimPolicy ?? "Retain") === "Retain";

/** Kubernetes deletes the data of a volume whose claim has gone as soon as its policy is no longer `Retain`. */
export function removeReleasedVolumes(context: CheckContext) {
  const { outcomes, continued, liveOf } = context;
  for (const { before, after } of continued) {
    if (!isA(after, VOLUMES) || retains(after)) continue;
    const live = liveOf(after) as Volume | undefined;
    if (!retains(live ?? (before as Volume))) continue;
    const reason = "Its reclaim policy is no longer Retain";
    const why = live && whyUnclaimed(context, live);
    if (!live) outcomes.mark(after, "unknown", `${reason}, so its data is deleted if its claim has gone`);
    else if (why) outcomes.mark(live, "destroyed", `${reason}, and ${why}`);
  }
}
