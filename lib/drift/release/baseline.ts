import { groupBy } from "@/lib/base/collections";
import { MARK } from "@/lib/fleet/agent";
import { hooksOf, type ReleaseHook, wasLeftByRun } from "@/lib/helm/hooks";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { ReleaseRecord } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";

/** One object that a release says should exist. Its namespace is as the manifest has it. */
export interface Declared {
  object: KubeObject;
  /** The same object in each deploy that failed or is under way, and which may have got as far as it. */
  attempted?: KubeObject[];
  isHook: boolean;
  /** False when Helm may never have made it, or may have removed it. */
  mustExist: boolean;
  /** True when a deploy that failed no longer has it, and may or may not have got as far as deleting it. */
  isDropped?: boolean;
  /** False for a hook whose run is no longer on record: it may have been made from other values. */
  isExact: boolean;
}

export interface DriftBaseline {
  record: ReleaseRecord;
  declared: Declared[];
  /** What other revisions on record declare. */
  earlier: KubeObject[];
  later: KubeObject[];
  /** How many of its documents could not be parsed. */
  unreadable: number;
}

export const wasDeployed = ({ info }: ReleaseRecord) => ["deployed", "superseded"].includes(info.status);
const isFleets = ({ chart, info }: ReleaseRecord) =>
  Boolean(chart.metadata.annotations?.[MARK.bundle]) && !String(info.description).startsWith("Rollback");

/** These run only when someone tests or uninstalls the release. */
const runsOnDeploy = ({ events }: ReleaseHook) => events.some((event) => !/test|delete/.test(event));

/** The API server names such an object, so no manifest says which it is. */
const isNamed = ({ metadata }: KubeObject) =>
  metadata.name !== ((metadata as { generateName?: string }).generateName ?? "");

function declaredHooks(
  record: ReleaseRecord,
  earlier: ReleaseRecord[],
  keyOf: (object: KubeObject) => string,
): Declared[] {
  const runs = [record, ...earlier].flatMap(hooksOf).filter(({ lastRun }) => lastRun);
  return hooksOf(record).flatMap((hook) => {
    const { object } = hook;
    if (!object || !hook.stays || !runsOnDeploy(hook)) return [];
    // An upgrade renders an install hook anew, and leaves its object as the install made it.
    const run = runs.find((other) => other.object && keyOf(other.object) === keyOf(object));
    return [
      {
        object: run?.object ?? object,
        isHook: true,
        mustExist: Boolean(run && wasLeftByRun(run)),
        isExact: Boolean(run),
      },
    ];
  });
}

/**
 * What a release should look like: the last revision that Fleet deployed, which the agent may not have reported yet.
 * An upgrade or rollback by hand is drift from it. `records` are newest first, and not empty.
 */
export function baselineOf(records: ReleaseRecord[], reportedRevision: number | undefined): DriftBaseline {
  const deployed = records.filter(wasDeployed);
  const record = (deployed.find((one) => one.version === reportedRevision || isFleets(one)) ??
    deployed[0] ??
    records[0]) as ReleaseRecord;
  const keyOf = (object: KubeObject) =>
    refKey({ ...object, name: object.metadata.name, namespace: object.metadata.namespace || (record.namespace ?? "") });
  const objectsOf = (one: ReleaseRecord) => [
    ...hooksOf(one).flatMap(({ object }) => object ?? []),
    ...manifestOf(one).objects,
  ];
  const [earlier = [], later = []] = [-1, 1].map((side) =>
    records.filter(({ version }) => Math.sign(version - record.version) === side),
  );
  const attempts = later.filter((one) => !wasDeployed(one) && isFleets(one));
  const attempted = groupBy(attempts.flatMap(objectsOf), keyOf);
  const isUnderWay = attempts[0]?.info.status.startsWith("pending");

  const { objects, unreadable } = manifestOf(record);
  const all = [
    ...declaredHooks(record, earlier, keyOf),
    ...objects.map((object) => ({ object, isHook: false, mustExist: wasDeployed(record), isExact: true })),
  ];
  const declared = [...new Map(all.filter(({ object }) => isNamed(object)).map((one) => [keyOf(one.object), one]))].map(
    ([key, one]) => ({
      ...one,
      attempted: attempted.get(key),
      // A deploy deletes what it drops, and deletes a hook before it runs it again.
      mustExist: one.mustExist && !(isUnderWay && (one.isHook || !attempted.has(key))),
      isDropped: attempts.length > 0 && !attempted.has(key),
    }),
  );
  return {
    record,
    declared,
    earlier: earlier.flatMap((one) => manifestOf(one).objects),
    later: attempts.flatMap(objectsOf),
    unreadable: unreadable + hooksOf(record).filter(({ object }) => !object).length,
  };
}
