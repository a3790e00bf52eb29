import { isDeepStrictEqual } from "node:util";
import { groupBy, someOf } from "@/lib/base/collections";
import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { FLEET_GROUP } from "@/lib/fleet/types";
import { groupOf, idOf, isCustomResource, type KubeObject } from "@/lib/kube/object";
import { CLAIMS } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import { operatorKindOf } from "../operators";
import { isAccessPolicy, isConfiguration, isSharedConfiguration } from "../operators/configuration";
import { declaresStorage, scaledToZero, storageChanged } from "../operators/edit-rules";
import { finalizersOf, objectsBelongingTo } from "../operators/evidence";
import { changesBetween, fieldsOf, isBelow } from "../operators/fields";
import { isClaim, madeFor, ownedBy } from "../operators/made";
import type { EditRule, Harm, OperatorKind, ResourceEdit } from "../operators/types";
import { isShortLived, podSpecOf } from "../workloads";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import type { Pair } from "./pairs";

/** Edits of custom resources. Their deletion is a rule of the cascade. */

/** What is wrong with an edit, or else why nothing is. */
type Verdict = UpgradeFinding[] | string;

const ASK_MAKERS = "Check in its operator's manual what this change does, and approve.";

const harmsOf = (rules: EditRule[], edit: ResourceEdit) =>
  rules
    .flatMap((rule) => rule(edit))
    .filter(({ field }, at, all) => !all.slice(0, at).some((earlier) => isBelow(field, earlier.field)));

const findingOf = (object: KubeObject, { deletes: _, text, ...harm }: Harm, link?: string): UpgradeFinding => ({
  ...harm,
  code: "custom-resource",
  object,
  text: `${described(object)} ${text}`,
  link: harm.link ?? link,
});

function removeBehind(
  { outcomes, now, seesCluster, upgrade }: CheckContext,
  row: OperatorKind,
  { before }: ResourceEdit,
  harm: Harm,
) {
  if (!harm.deletes || !seesCluster()) return;
  const { object } = before;
  for (const made of madeFor(now, row, before).filter(harm.deletes))
    outcomes.remove(
      made,
      `${row.operator} deletes it after the change to ${upgrade.scrub(harm.field)} of ${described(object)}`,
      object,
    );
}

function byTable(context: CheckContext, row: OperatorKind, edit: ResourceEdit): UpgradeFinding[] {
  const { object } = edit.after;
  const harms = harmsOf(row.edits, edit);
  for (const harm of harms) removeBehind(context, row, edit, harm);
  return harms.map((harm) => findingOf(object, harm, row.link));
}

const hasData = (object: KubeObject) =>
  isClaim(object) || object.kind === "StatefulSet" || podSpecOf(object).volumes?.some((it) => it.persistentVolumeClaim);

/** Why an object that the table does not know may hold data, if it may. */
function signOfData({ now, seesCluster }: CheckContext, { before, after }: ResourceEdit) {
  if (declaresStorage(before.fields) || declaresStorage(after.fields)) return "It declares storage";
  if (!seesCluster() || !now.isComplete(CLAIMS)) return "What it runs could not be read";
  const live = now.find(before.object, before.object.metadata) ?? before.object;
  if (finalizersOf(live)) return "It has a finalizer, so it may stand for something outside the cluster";
  const stateful = objectsBelongingTo(now, live).filter(hasData);
  const held =
    stateful.find((object) => !isShortLived(object)) ??
    stateful[0] ??
    ownedBy(now, live).find((object) => operatorKindOf({ object })?.destroys);
  return held && `It seems to run ${isShortLived(held) ? "pods that mount claims" : described(held)}`;
}

function byEvidence(context: CheckContext, edit: ResourceEdit, field: string): Verdict {
  const { object } = edit.after;
  const harms = harmsOf([storageChanged, scaledToZero(/^spec\.(replicas|instances)$/)], edit);
  if (harms.length) return harms.map((harm) => findingOf(object, harm));
  const sign = signOfData(context, edit);
  if (!sign) return "Holdfast does not know the kind, and found no storage tied to it";
  const text = `changes ${field}. ${sign}, and Holdfast does not know what its operator does then.`;
  return [findingOf(object, { risk: "unknown", field, text, fix: ASK_MAKERS })];
}

const isChanged = (before: KubeObject | undefined, after: KubeObject) =>
  !before || changesBetween(fieldsOf(before), fieldsOf(after)).some(({ field }) => !isBelow(field, "metadata"));

function asPolicy(before: KubeObject | undefined, after: KubeObject): Verdict | undefined {
  if (!isAccessPolicy(after) || !isChanged(before, after)) return undefined;
  const text = `${before ? "changes" : "is new"}. It is an access policy, and Holdfast cannot check its rules.`;
  return [
    findingOf(after, { risk: "unknown", field: "spec", text, fix: "Review the object's diff before you approve." }),
  ];
}

function asFleetObject({ upgrade }: CheckContext, before: KubeObject, after: KubeObject): Verdict {
  if (upgrade.cluster === LOCAL_CLUSTER) return "Holdfast plans separately what Fleet deploys for this object";
  if (!isChanged(before, after)) return "Only metadata changes";
  const text = "belongs to another Fleet, and what that deploys or deletes after the change is unknown.";
  return [findingOf(after, { risk: "unknown", field: "spec", text, fix: "Plan the change on that Fleet." })];
}

function checkEdit(context: CheckContext, before: KubeObject, after: KubeObject, unknown: Pair["unknown"]): Verdict {
  if (isConfiguration(after) || isSharedConfiguration(after)) return "The kind is configuration, and holds no data";
  if (groupOf(after.apiVersion) === FLEET_GROUP) return asFleetObject(context, before, after);

  const edit = {
    before: { object: before, fields: fieldsOf(before) },
    after: { object: after, fields: fieldsOf(after) },
  };
  // The live object has the finalizers by which some kinds are known.
  const row =
    operatorKindOf({ ...edit.before, object: context.liveOf(before) ?? before }) ?? operatorKindOf(edit.after);
  const unknowable = unknown?.paths
    .find((path) => !path.startsWith("/metadata/"))
    ?.slice(1)
    .replaceAll("/", ".");
  if (row && unknowable !== undefined) {
    const text = `has a value at ${unknowable} that cannot be known. ${unknown?.reason}`;
    const harm: Harm = { risk: "unknown", field: unknowable, text, fix: "Give it a fixed value." };
    return [findingOf(after, harm, row.link), ...byTable(context, row, edit)];
  }
  if (row) {
    const findings = byTable(context, row, edit);
    return findings.length ? findings : "No field changes that is known to stop it, or to move or delete its data";
  }
  const changes = changesBetween(edit.before.fields, edit.after.fields).map(({ field }) => field);
  const field = changes.find((it) => !isBelow(it, "metadata")) ?? unknowable;
  return field === undefined ? "Only metadata changes" : byEvidence(context, edit, field);
}

export const checkCustomResources: UpgradeCheck = (context) => {
  const verdicts = context.pairs.flatMap(({ before, after, unknown }) => {
    if (!after || !isCustomResource(after) || (isDeepStrictEqual(before, after) && !unknown)) return [];
    // Helm takes over an object that is there already, which is an edit of that one.
    const old = before ?? context.liveOf(after);
    return [
      {
        after,
        verdict: asPolicy(old, after) ?? (old ? checkEdit(context, old, after, unknown) : "It is new to the release"),
      },
    ];
  });
  // A monitoring chart changes dozens of rules at once, and one sentence does for them.
  const passed = groupBy(
    verdicts.filter(({ verdict }) => typeof verdict === "string"),
    ({ after, verdict }) => `${after.kind} ${verdict}`,
  );
  return [
    ...verdicts.flatMap(({ verdict }) => (typeof verdict === "string" ? [] : verdict)),
    ...[...passed.values()].map((same) => ({
      checked: `${same[0].after.kind} ${someOf(same.map(({ after }) => idOf(after)))}: ${same[0].verdict}.`,
    })),
  ];
};
