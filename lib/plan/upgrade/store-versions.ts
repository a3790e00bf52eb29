import { groupBy, present } from "@/lib/base/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { CLAIMS, type Claim } from "@/lib/kube/resources";
import { appVersionOf } from "../data-stores/app-version";
import { type DataContainer, dataContainersOf, type ObjectFinder } from "../data-stores/containers";
import { partsOfImage } from "../data-stores/images";
import { type Obstacle, type Store, unknown } from "../data-stores/store";
import { isSameImage, obstacleTo } from "../data-stores/verdict";
import { described } from "../object-outcomes";
import { volumeOfClaim } from "../storage";
import { activeWorkloads, podSpecOf } from "../workloads";
import type { CheckContext, Passed, UpgradeCheck, UpgradeFinding } from "./check";
import { objectOf, type Pair } from "./pairs";

/** A container, and the one that has run on its data so far. */
interface Change {
  old: DataContainer;
  next: DataContainer;
}

const sharesData = (one: DataContainer, other: DataContainer) => one.places.some((it) => other.places.includes(it));
const isSameWorkload = (one: DataContainer, other: DataContainer) =>
  objectKey(one.workload) === objectKey(other.workload);
const isSameContainer = (one: DataContainer, other: DataContainer) =>
  isSameWorkload(one, other) && one.name === other.name;

function finder({ pairs, now }: CheckContext, side: "before" | "after"): ObjectFinder {
  const own = new Map(present(pairs.map((pair) => pair[side])).map((object) => [objectKey(object), object]));
  return ({ apiVersion, kind }, { metadata: { namespace } }, name) => {
    const [written, read] = [
      own.get(objectKey({ apiVersion, kind, metadata: { namespace, name } })),
      now.find({ apiVersion, kind }, { namespace, name }),
    ];
    // The index has no ConfigMap's data, and only the cluster knows what an existing claim is bound to.
    return kind === "ConfigMap" ? written : (read ?? written);
  };
}

/** Several stores may share a volume, so one that goes on running there is not what another replaces. */
function predecessorOf(next: DataContainer, olds: DataContainer[], nexts: DataContainer[]) {
  const sharing = olds.filter((old) => sharesData(old, next));
  const same = sharing.filter(({ store }) => store && store === next.store);
  const stays = (old: DataContainer) => nexts.some((it) => it.store === old.store && sharesData(it, old));
  return (
    same.find((old) => isSameContainer(old, next)) ??
    same.find((old) => isSameWorkload(old, next)) ??
    same[0] ??
    sharing.find((old) => old.store && !stays(old) && (next.store || isSameContainer(old, next))) ??
    sharing.find((old) => !old.store && next.store && isSameContainer(old, next))
  );
}

/** A chart whose app version differs from a tag does not say which image runs. */
function withAppVersions({ upgrade }: CheckContext, { old, next }: Change, was: Store, store: Store) {
  const sides = [
    { ...old.setup, stated: appVersionOf(was, old.workload, upgrade.baseline.record?.chart.metadata) },
    { ...next.setup, stated: appVersionOf(store, next.workload, upgrade.rendered.chart.metadata) },
  ] as const;
  const agree = (one = "", other = "") =>
    !one || !other || `${one}.`.startsWith(`${other}.`) || `${other}.`.startsWith(`${one}.`);
  const [from, to] = sides;
  const { tag = "latest", digest } = partsOfImage(to.image ?? "");
  const floatsAway = tag === "latest" && !digest && from.stated === to.stated;
  const isBelieved = !floatsAway && sides.every(({ version, stated }) => agree(version, stated));
  const filled = (side: typeof from) => ({ ...side, version: side.version ?? (isBelieved ? side.stated : undefined) });
  return [filled(from), filled(to)] as const;
}

const named = (store: Store | undefined, { version, image }: DataContainer["setup"]) =>
  store && version ? `${store.name} ${version}` : `the image ${image}`;

const stepText = (was: string, will: string) =>
  was === will ? `gets another image of ${will}` : `goes from ${was} to ${will}`;

const finding = (
  { workload, field }: DataContainer,
  text: string,
  { reason, ...obstacle }: Obstacle,
): UpgradeFinding => ({
  ...obstacle,
  code: "data-version",
  text: `${text} ${reason}`,
  object: workload,
  field,
});

/** Helm makes a release's claims a moment before its workloads. */
const SAME_INSTALL_MS = 10_000;

/** The workload has never been changed, and its volumes were made for it, empty. */
function hasMadeItsData({ now, seesCluster }: CheckContext, { workload }: DataContainer) {
  const live = seesCluster() ? now.find(workload, workload.metadata) : undefined;
  if (live?.metadata.generation !== 1) return false;
  const madeAt = (object: KubeObject | undefined) => Date.parse(object?.metadata.creationTimestamp ?? "");
  const isNew = (object: KubeObject | undefined) => madeAt(object) >= madeAt(live) - SAME_INSTALL_MS;
  const claims = (activeWorkloads(now).find((it) => it.workload === live)?.needs ?? []).filter((it) => isA(it, CLAIMS));
  const startedEmpty = (claim: Claim) => {
    const volume = volumeOfClaim(now, claim);
    const isProvisioned = volume?.metadata.annotations?.["pv.kubernetes.io/provisioned-by"];
    return isNew(claim) && isNew(volume) && isProvisioned && !claim.spec?.dataSource && !claim.spec?.dataSourceRef;
  };
  return claims.length > 0 && claims.every(startedEmpty);
}

function judge(context: CheckContext, { old, next }: Change): UpgradeFinding | Passed | undefined {
  const { store } = next;
  const [from, to] =
    old.store && store ? withAppVersions(context, { old, next }, old.store, store) : [old.setup, next.setup];
  const isUnchanged = isSameImage(from.image, to.image);
  const byChart = from.version !== old.setup.version || to.version !== next.setup.version;
  const [was, will] = [named(old.store, from), named(store, to)];
  const step = isUnchanged ? `keeps ${will}` : stepText(was, will);
  const text = context.upgrade.scrub(
    `${described(next.workload)} ${step} on the same data${byChart ? ", by the chart's app version" : ""}.`,
  );
  if (!old.store || !store) {
    const obstacle = unknown(
      "Holdfast knows only one of the two images.",
      "Check that the new image reads the old one's data, and then approve.",
      (old.store ?? store)?.guide,
    );
    return isUnchanged ? undefined : finding(next, text, obstacle);
  }
  const obstacle = obstacleTo(store, from, to, old.store);
  const isSpared =
    obstacle && !obstacleTo(store, { ...from, hasMadeItsData: true }, to, old.store) && hasMadeItsData(context, old);
  if (isSpared)
    return { checked: `${text} The running version made that data, so the step needs no migration by hand.` };

  if (obstacle) return finding(next, text, obstacle);
  return isUnchanged ? undefined : { checked: `${text} That step needs no migration by hand.` };
}

/** An admission webhook may have replaced the tag with its digest. The manifest then says more than the cluster. */
function runningOf({ liveOf, now }: CheckContext, pair: Pair) {
  const object = objectOf(pair);
  const live = liveOf(object) ?? now.find(object, object.metadata);
  const images = (workload: KubeObject) =>
    (podSpecOf(workload).containers ?? []).map(({ image }) => partsOfImage(String(image ?? "")));
  const hasOnlyDigests = live && images(live).every(({ tag, digest }) => digest && !tag);
  const hasTags = pair.before && images(pair.before).every(({ digest }) => !digest);
  const isEdited = live?.metadata.managedFields?.some(({ manager = "" }) => /^kubectl(?!-rollout)/.test(manager));
  return hasOnlyDigests && hasTags && !isEdited ? pair.before : (live ?? pair.before);
}

export const checkStoreVersions: UpgradeCheck = (context) => {
  const { pairs, now } = context;
  const [findOld, findNew] = [finder(context, "before"), finder(context, "after")];
  const nexts = present(pairs.map(({ after }) => after)).flatMap((it) => dataContainersOf(it, findNew));
  if (!nexts.length) return [];
  const olds = present(pairs.map((pair) => runningOf(context, pair))).flatMap((it) => dataContainersOf(it, findOld));
  const isNew = (next: DataContainer) => next.store && !predecessorOf(next, olds, nexts);
  // A store that is new to the release may take over the data of one outside it.
  const others =
    nexts.some(isNew) && context.seesCluster()
      ? activeWorkloads(now).flatMap(({ workload, owner }) =>
          workload === owner ? dataContainersOf(owner, findOld) : [],
        )
      : [];
  const changes = nexts.flatMap((next) => {
    const old = predecessorOf(next, olds, nexts) ?? (next.store && predecessorOf(next, others, nexts));
    return old ? { old, next } : [];
  });
  // A sidecar, or another part of Longhorn, often runs the same image.
  const distinct = groupBy(changes, ({ old, next }) =>
    [next.store?.keepsDataElsewhere ? next.places : objectKey(next.workload), old.setup.image, next.setup.image].join(),
  );
  return [...distinct.values()].flatMap((same) => {
    const results = present(same.map((change) => judge(context, change)));
    return results.find((result) => "code" in result) ?? results.slice(0, 1);
  });
};
