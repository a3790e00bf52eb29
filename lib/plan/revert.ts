import { present, someOf, worstOf } from "@/lib/base/collections";
import { isKeptAtUpgrade } from "@/lib/helm/manifest";
import { isA, type KubeObject } from "@/lib/kube/object";
import { objectKey, refKey } from "@/lib/kube/object-keys";
import { valueAt } from "@/lib/kube/pointer";
import { CLAIMS, PODS, VOLUMES } from "@/lib/kube/resources";
import { cause } from "./causes/cause";
import { OUTCOMES } from "./constants";
import { described } from "./object-outcomes";
import type { Reading } from "./plan";
import { reclaimPolicyOf } from "./retained-volumes";
import { type Plan, RISKS, type UpgradeWarning } from "./types";
import type { UpgradePlan } from "./upgrade/plan";
import { podSpecOf } from "./workloads";

/** A revert is planned by the checks of an upgrade and the cascade of a deletion. This makes one plan of what they find. */

/** `live` is absent for an object that is missing, and `after` for one that the release does not declare. */
export interface RevertedSides {
  live?: KubeObject;
  after?: KubeObject;
}

export const revertCause = (object: KubeObject) =>
  cause("drift-reverted", [objectKey(object)], {
    text: `${described(object)} is reverted to what Fleet deployed`,
    remedy: "Take the change into git instead, or accept it.",
  });

/** The checks speak of an upgrade. */
const ofRevert = (text: string) =>
  text
    .replace(/\b([Tt]he|[Tt]his) (upgrade|new version)\b/g, "$1 revert")
    .replace(/\bWhat an upgrade\b/, "What a revert");

/** Their fixes are for a chart's author. */
const warningOf = ({ fix: _, ...warning }: UpgradeWarning) => ({ ...warning, text: ofRevert(warning.text) });

function notesOn({ live, after }: RevertedSides, isNew: boolean) {
  if (!after) return [];
  const losesRetain =
    live && isA(live, VOLUMES) && reclaimPolicyOf(live) === "Retain" && reclaimPolicyOf(after) !== "Retain";
  return present([
    isNew && isA(after, CLAIMS) && !after.spec?.volumeName && `${described(after)} comes back empty.`,
    losesRetain && `The data of ${described(after)} will be deleted with its claim from now on.`,
    live &&
      isKeptAtUpgrade(live) &&
      !isKeptAtUpgrade(after) &&
      `${described(after)} loses helm.sh/resource-policy: keep, so an upgrade that drops it will delete it.`,
  ]);
}

/**
 * Kubernetes keeps a deleted claim while a scheduled pod names it, even one that has finished, and a deleted volume while
 * it is bound. It could then not be made again, and its deletion could not be taken back.
 */
export function whyNotReplaceable(live: KubeObject, reading: Reading) {
  const needed = "It would have to be deleted and made again, and";
  if (isA(live, VOLUMES) && live.status?.phase === "Bound") return `${needed} a claim is bound to it.`;
  if (!isA(live, CLAIMS)) return undefined;
  if ("unread" in reading) return `${needed} whether a pod uses it is unknown. ${reading.unread}`;
  const { namespace, name } = live.metadata;
  const users = reading.all(PODS).filter((pod) => {
    const { volumes } = podSpecOf(pod);
    const mounts = volumes?.some((volume) => volume.persistentVolumeClaim?.claimName === name);
    return pod.metadata.namespace === namespace && valueAt(pod, "/spec/nodeName") && mounts;
  });
  return users.length ? `${needed} it is in use by ${someOf(users.map(described))}. Stop that first.` : undefined;
}

const RUNS_ONCE = ["Job", "Pod"];

/** `removal` is set when the object is deleted, and `change` when it is written, so a replacement has both. */
export function revertPlan(sides: RevertedSides, { removal, change }: { removal?: Plan; change?: UpgradePlan }): Plan {
  const { live, after } = sides;
  const isNew = !live || Boolean(removal);
  // A replacement is how a fixed field is changed.
  const [refused] = removal ? (change?.warnings.filter(({ code }) => code === "immutable-field") ?? []) : [];
  const parts = present([removal, change?.plan]);
  const worstFirst = parts
    .flatMap(({ objects }) => objects)
    .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
  const objects = worstFirst.filter((object) => worstFirst.find((it) => refKey(it) === refKey(object)) === object);
  const unknowns = present([
    ...new Set(parts.flatMap((plan) => plan.unknowns)),
    isNew &&
      after &&
      RUNS_ONCE.includes(after.kind) &&
      `${described(after)} runs again, and what it then does is unknown`,
  ]).filter((text) => text !== refused?.text);
  return {
    ...(parts.at(-1) as Plan),
    action: removal ? "uninstall" : "upgrade",
    risk: worstOf(RISKS, [...parts.map(({ risk }) => risk), unknowns.length ? "unknown" : "routine"]),
    objects: objects.map((object) => ({ ...object, reason: ofRevert(object.reason) })),
    unknowns: unknowns.map(ofRevert),
    notes: present([
      removal && after && `${described(after)} is deleted, and then made again as the release declares it.`,
      ...notesOn(sides, isNew),
    ]),
    upgrade: change && {
      key: "",
      parts: [],
      unchanged: 0,
      warnings: change.warnings.filter((warning) => warning !== refused).map(warningOf),
      checked: removal ? [] : change.checked.map(ofRevert),
      unseen: change.unseen.map(ofRevert),
    },
  };
}
