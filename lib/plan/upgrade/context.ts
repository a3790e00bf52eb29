import { present } from "@/lib/base/collections";
import { hooksOf } from "@/lib/helm/hooks";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey, refKey } from "@/lib/kube/object-keys";
import { ClusterIndex } from "../cluster-index";
import { ObjectOutcomes } from "../object-outcomes";
import { placed } from "../placement";
import { asFarAsReadable } from "../shapes";
import type { CheckContext } from "./check";
import { clusterAfterUpgrade } from "./cluster-after-upgrade";
import { deployHooks } from "./hooks";
import { objectOf, type Pair, pairsOf } from "./pairs";
import type { UpgradeInput } from "./plan";
import { continuedIn } from "./successors";

const indexOf = (objects: KubeObject[]) =>
  new ClusterIndex({ objects, gaps: [], exhaustive: false, isFromManifests: true });

/** The release's own objects, in place of its cluster. */
export function releaseAlone({ baseline: { record }, release }: UpgradeInput): ClusterIndex {
  const objects = (record ? manifestOf(record).objects : []).map((object) => asFarAsReadable(object, new Set()));
  const crds = indexOf(objects.filter(({ kind }) => kind === "CustomResourceDefinition"));
  const own = objects.map((object) => placed(crds, object, release.namespace));
  return indexOf(own);
}

const byKey = (pairs: Pair[]) => new Map(pairs.map((pair) => [objectKey(objectOf(pair)), pair]));

/** An upgrade writes over whatever has an added object's name. An install does so only if it may take ownership. */
function isAdopted({ baseline, reported, options, release }: UpgradeInput, { metadata }: KubeObject) {
  const isOwn = metadata.annotations?.["meta.helm.sh/release-name"] === release.name;
  return Boolean(baseline.record || reported || options.helm?.takeOwnership || isOwn);
}

/** `written` are the two versions as they are written, for showing. `wasAsked` tells whether a check asked for the cluster. */
export function contextOf(upgrade: UpgradeInput, now: ClusterIndex) {
  const { release, baseline, reported, rendered, agentVersion, unread } = upgrade;
  const { record } = baseline;
  const placement = { index: now, namespace: release.namespace, agentVersion, unknownBefore: unread?.unknownFields };
  const written = pairsOf(record ? manifestOf(record).objects : (reported?.objects ?? []), rendered, placement);
  const doubts = new Set<string>();
  const readable = (object: KubeObject | undefined) => object && asFarAsReadable(object, doubts);
  // Of what the agent reports, only the names are known.
  const pairs = written.map((pair) => ({
    ...pair,
    before: record || !pair.after || pair.doubt ? readable(pair.before) : undefined,
    after: readable(pair.after),
  }));
  const place = (object: KubeObject) => placed(now, asFarAsReadable(object, doubts), release.namespace);
  const hooks = deployHooks(rendered.hooks, !record && !reported, place);
  const oldHooks = present(hooksOf({ hooks: record?.hooks }).map(({ object }) => object));
  const ofHooks = byKey(
    pairsOf(oldHooks, { ...rendered, objects: hooks.map((it) => it.object), uncertain: [] }, placement),
  );
  const own = byKey(pairs);

  const live = new Map((upgrade.live ?? []).map((object) => [objectKey(object), object]));
  // Without the cluster, a custom kind may have been given a namespace that it does not have.
  const liveOf = (object: KubeObject) =>
    live.get(objectKey(object)) ?? live.get(refKey({ ...object, name: object.metadata.name }));
  let wasAsked = false;
  const context: CheckContext = {
    upgrade,
    pairs,
    continued: continuedIn(pairs, (added) => [liveOf(added)].find((found) => found && isAdopted(upgrade, found))),
    hooks,
    now,
    outcomes: new ObjectOutcomes(clusterAfterUpgrade(now, pairs), now),
    pairOf: (object) => own.get(objectKey(object)),
    pairOrHookOf: (object) => own.get(objectKey(object)) ?? ofHooks.get(objectKey(object)),
    liveOf,
    seesCluster() {
      wasAsked = true;
      return !now.inventory.isFromManifests;
    },
  };
  for (const doubt of doubts) context.outcomes.doubts.add(doubt);
  return { context, written, wasAsked: () => wasAsked };
}
