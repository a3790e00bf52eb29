import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { described } from "../object-outcomes";
import { textIn, valueIn, wholeOf } from "../references/fields";
import type { UpgradeCheck, UpgradeFinding } from "./check";
import { appliesServerSide } from "./conflicts";

/** A server-side apply leaves the `rollingUpdate` that the API server filled in, which then refuses the new strategy. */

const STRATEGIES = new Map([
  ["Deployment", "spec.strategy"],
  ["StatefulSet", "spec.updateStrategy"],
]);

function hasRollingUpdate(workload: KubeObject, field: string) {
  const settings = valueIn(wholeOf(workload), `${field}.rollingUpdate`);
  return isRecord(settings) && Object.keys(settings).length > 0;
}

export const checkStrategies: UpgradeCheck = ({ upgrade, continued, liveOf, outcomes }) =>
  continued.flatMap(({ before, after, isRenamed }): UpgradeFinding[] => {
    const field = STRATEGIES.get(after.kind) ?? "";
    const typeOf = (workload: KubeObject) => textIn(wholeOf(workload), `${field}.type`) ?? "RollingUpdate";
    const live = liveOf(after);
    if (!field || isRenamed || typeOf(after) === "RollingUpdate" || typeOf(live ?? before) !== "RollingUpdate")
      return [];
    const isFilledIn = !hasRollingUpdate(before, field) && (!live || hasRollingUpdate(live, field));
    const isServerSide = appliesServerSide(upgrade);
    if (!isFilledIn || isServerSide === false) return [];
    const change = `${described(after)} changes to the strategy ${typeOf(after)}, and keeps the rollingUpdate that the API server filled in`;
    const fix = `First deploy a version that spells out ${field}.rollingUpdate, and then change the strategy.`;
    const text = `${change}, so the upgrade fails part of the way.`;
    if (isServerSide) return [{ code: "immutable-field", risk: "unknown", object: after, field, text, fix }];
    outcomes.mark(after, "unknown", `${change} if Helm applies on the server side. The upgrade may then fail. ${fix}`);
    return [];
  });
