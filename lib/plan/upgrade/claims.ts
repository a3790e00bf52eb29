import { present, someOf } from "@/lib/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CLAIMS, type Workload } from "@/lib/kube/resources";
import type { ClusterIndex } from "../cluster-index";
import { described, type Ledger, refOf } from "../ledger";
import type { PlannedHook, UpgradeWarning } from "../types";
import { podSpecOf } from "../workloads";
import type { Pair } from "./pairs";

const mountedClaims = (workload: KubeObject | undefined) =>
  present((workload ? (podSpecOf(workload).volumes ?? []) : []).map((it) => it.persistentVolumeClaim?.claimName));

/** The claims whose place an `emptyDir` takes, as when a chart's persistence is switched off. */
function claimsLeftForScratch({ before, after }: Pair) {
  if (!before || !after) return [];
  const scratch = (podSpecOf(after).volumes ?? []).flatMap(({ name, emptyDir }) =>
    emptyDir === undefined ? [] : name,
  );
  const replaced = (podSpecOf(before).volumes ?? []).filter(({ name }) => scratch.includes(name));
  return present(replaced.map((volume) => volume.persistentVolumeClaim?.claimName));
}

const hasClaimTemplates = (object: KubeObject) => Boolean((object as Workload).spec?.volumeClaimTemplates?.length);

const warning = (object: KubeObject, text: string): UpgradeWarning => ({
  code: "claim-replaced",
  text,
  object: refOf(object),
});

/** A workload that goes on running, on storage that has none of its data. It looks healthy, so it is called out. */
export function markReplacedClaims(ledger: Ledger, now: ClusterIndex, pairs: Pair[]): UpgradeWarning[] {
  const added = pairs.flatMap(({ before, after }) => (after && !before ? [after] : []));
  const dropped = pairs.flatMap(({ before, after }) => (before && !after ? [before] : []));
  const fresh = added.filter(
    (object) => (isA(object, CLAIMS) || hasClaimTemplates(object)) && !now.find(object, object.metadata),
  );
  const freshBeside = ({ metadata }: KubeObject) =>
    fresh.filter((object) => object.metadata.namespace === metadata.namespace);
  const isEmpty = (object: KubeObject) => !isA(object, CLAIMS) || !object.spec?.volumeName;

  const switched = pairs.flatMap(({ before, after }) => {
    const [old, current] = [mountedClaims(before), mountedClaims(after)];
    const taken = after && freshBeside(after).find((claim) => isEmpty(claim) && current.includes(claim.metadata.name));
    const left = taken ? old.filter((name) => !current.includes(name)) : claimsLeftForScratch({ before, after });
    if (!after || !left.length) return [];
    const text = `${described(after)} leaves the claim ${someOf(left)} for ${taken?.metadata.name ?? "an emptyDir"}, which starts empty.`;
    ledger.mark(ledger.index.find(after, after.metadata) ?? after, "broken", text);
    return [{ left, warning: warning(after, text) }];
  });
  const alreadyNamed = switched.flatMap(({ left }) => left);
  const swapped = dropped
    .filter(
      (object) => hasClaimTemplates(object) || (isA(object, CLAIMS) && !alreadyNamed.includes(object.metadata.name)),
    )
    .flatMap((object) => {
      const successor = freshBeside(object).find(isEmpty);
      if (!successor) return [];
      return warning(
        object,
        `${described(object)} goes, and the storage of the new ${described(successor)} starts empty.`,
      );
    });
  return [...switched.map((found) => found.warning), ...swapped];
}

export const remadeClaims = (ledger: Ledger, hooks: PlannedHook[]) =>
  present(hooks.map((hook) => hook.kind === CLAIMS.kind && ledger.index.find(CLAIMS, hook)))
    .filter((claim) => ledger.goes(claim))
    .map((claim) => warning(claim, `${described(claim)} is a hook, so each upgrade replaces it with an empty one.`));
