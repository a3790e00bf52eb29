import { present } from "@/lib/base/collections";
import { HASH_LABEL, type ModifiedResource } from "@/lib/fleet/types";
import { addressText, isTerminating, type KubeObject } from "@/lib/kube/object";
import { isAtOrBelow, valueAt } from "@/lib/kube/pointer";
import { compareObjects } from "../object/compare";
import { isUsualApplier } from "../object/managers";
import { compareUnder, hidesAbsence } from "../rules/apply";
import type { Schema } from "../schema/schema";
import type { Located } from "../types";
import type { Declared } from "./baseline";
import { falseAlarm, OUTDATED } from "./false-alarm";
import { claimOf, type IgnoreRules, type ObjectVerdict, refOf } from "./finding";
import { placesText, reasonsText, withVerdict } from "./summary";

/** What looking for one object gave. */
export interface ObjectLookup {
  /** The namespace that it has on the cluster, whatever its manifest says. */
  namespace?: string;
  live?: KubeObject;
  /** Set when `live` is absent and the object may exist all the same. */
  doubt?: string;
  /** The doubt is only that a snapshot made by hand may have left it out. */
  mayBeLeftOut?: boolean;
  /** The cluster serves its kind in no version. */
  isUnserved?: boolean;
}

export interface Evidence extends Declared, ObjectLookup, IgnoreRules {
  schema?: Schema;
  autoscalers?: KubeObject[];
  report?: ModifiedResource;
  /** Whether Fleet lists what it found of this release, and this is not among it. */
  isUnlisted: boolean;
}

export interface ReleaseAssessment {
  desired?: KubeObject;
  live?: KubeObject;
  differences: Located[];
  /** None for a clean object. Two when Fleet's false alarm is on an object that someone also added to. */
  judgements: ObjectVerdict[];
}

const TERMINATING: Located = {
  path: "/metadata/deletionTimestamp",
  desiredPath: "/metadata/deletionTimestamp",
  livePath: "/metadata/deletionTimestamp",
  verdict: "drift",
  reason: "Someone deleted it, and only a finalizer still holds it.",
};

const removesItself = (object: KubeObject) =>
  object.kind === "Job" && typeof valueAt(object, "/spec/ttlSecondsAfterFinished") === "number";

const inNamespace = (object: KubeObject, namespace: string | undefined): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, namespace },
});

function ownerOf({ metadata }: KubeObject) {
  const { "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace } = metadata.annotations ?? {};
  const [parent] = metadata.ownerReferences ?? [];
  const set = metadata.annotations?.["objectset.rio.cattle.io/id"];
  return present([
    name && `the Helm release ${addressText({ namespace, name })}`,
    parent && `${parent.kind} ${parent.name}`,
    set && metadata.labels?.[HASH_LABEL] && `Fleet's set ${set}`,
    "nobody",
  ])[0] as string;
}

function judgeAbsent(evidence: Evidence, desired: KubeObject): ObjectVerdict[] {
  const { report, rules, version, doubt } = evidence;
  const isConfirmed = evidence.mayBeLeftOut && (claimOf(report) === "missing" || (evidence.isUnlisted && !report));
  const isExcused = removesItself(desired) || !evidence.mustExist || hidesAbsence(rules, refOf(desired), version);
  if (doubt && !isConfirmed && !(evidence.mayBeLeftOut && isExcused)) return [{ state: "unknown", reason: doubt }];
  if (removesItself(desired) && claimOf(report) === "missing" && report) {
    const reason =
      "This Job removes itself once it has finished, as its ttlSecondsAfterFinished asks. Deploying the bundle again would run it again.";
    return [falseAlarm({ report, rules, version, desired, differences: [] }, reason)];
  }
  if (isExcused) return [];
  if (evidence.isDropped)
    return [
      {
        state: "unknown",
        reason: "The cluster does not have it. A later upgrade that failed may have deleted it, or someone else did.",
      },
    ];
  const reason = evidence.isUnserved
    ? `The cluster no longer serves the kind ${desired.kind}, so all objects of it are gone.`
    : "The release declares it, and the cluster does not have it.";
  return [{ state: "missing", reason }];
}

function differencesOf(evidence: Evidence, desired: KubeObject, live: KubeObject): Located[] {
  const { rules, schema, autoscalers, isExact } = evidence;
  const found = compareUnder(rules, desired, live, (left, right) =>
    compareObjects(left, right, { schema, autoscalers }),
  );
  const reason = "This hook last ran in a revision that is no longer on record, and may have had other values then.";
  const excused = (difference: Located): Located =>
    isExact || difference.verdict !== "drift" || (difference.by && !isUsualApplier(difference.by.manager))
      ? difference
      : { ...difference, verdict: difference.by ? "controller" : "unknown", reason };
  return [...(isTerminating(live) && !removesItself(desired) ? [TERMINATING] : []), ...found.map(excused)];
}

function judgePresent(
  { report, rules, version }: Evidence,
  desired: KubeObject,
  live: KubeObject,
  differences: Located[],
): ObjectVerdict[] {
  const [drift = [], unknown = [], added = []] = (["drift", "unknown", "added"] as const).map((verdict) =>
    withVerdict(differences, verdict),
  );
  if (drift[0] === TERMINATING) return [{ state: "modified", reason: TERMINATING.reason }];
  if (drift.length)
    return [{ state: "modified", reason: `It differs from its release in ${placesText(differences)}.` }];
  if (unknown.length) return [{ state: "unknown", reason: reasonsText(unknown) }];
  return present<ObjectVerdict>([
    added.length > 0 && {
      state: "added",
      reason: "All that the release declares is in place, and more was added to it.",
    },
    report &&
      (claimOf(report) === "modified" ? falseAlarm({ report, rules, version, desired, live, differences }) : OUTDATED),
  ]);
}

function assessAgainst(evidence: Evidence, object: KubeObject): ReleaseAssessment {
  const { live, rules } = evidence;
  const desired = inNamespace(object, evidence.namespace);
  if (!live) return { desired, differences: [], judgements: judgeAbsent(evidence, desired) };
  const differences = differencesOf(evidence, desired, live);
  const mark = desired.metadata.labels?.[HASH_LABEL];
  if (!mark || live.metadata.labels?.[HASH_LABEL] === mark) {
    return { desired, live, differences, judgements: judgePresent(evidence, desired, live, differences) };
  }
  // Fleet compares only what it owns, so a rule that hides an object's absence hides all of this one.
  if (hidesAbsence(rules, refOf(desired), evidence.version)) return { desired, live, differences: [], judgements: [] };
  const owner = ownerOf(live);
  const reason = `It exists, but lacks this bundle's label, so Fleet neither watches nor corrects it. It is marked as belonging to ${owner}.`;
  return { desired, live, differences, judgements: [{ state: "not-owned", reason, owner }] };
}

const hasDrifted = ({ judgements }: ReleaseAssessment) => judgements.some(({ state }) => state === "modified");

/** Whether the attempt accounts for all the drift. A key that it merely dropped does not account for a new value there. */
function explains(attempt: ReleaseAssessment, { differences }: ReleaseAssessment) {
  const places = withVerdict(differences, "drift").flatMap(({ livePath }) => livePath ?? []);
  const added = withVerdict(attempt.differences, "added");
  return !hasDrifted(attempt) && !added.some(({ path }) => places.some((place) => isAtOrBelow(place, path)));
}

const ATTEMPTED: ObjectVerdict = {
  state: "false-alarm",
  reason:
    "Fleet compares it with the last good revision. The object matches a later upgrade, which failed or is still running.",
  isOutdated: true,
};

/** An object that a failed or running deploy has already changed is not drift. */
export function assessDeclared(evidence: Evidence): ReleaseAssessment {
  const assessment = assessAgainst(evidence, evidence.object);
  if (!hasDrifted(assessment)) return assessment;
  const attempt = evidence.attempted
    ?.map((object) => assessAgainst({ ...evidence, report: undefined }, object))
    .find((other) => explains(other, assessment));
  return attempt
    ? { ...attempt, judgements: present([...attempt.judgements, evidence.report && ATTEMPTED]) }
    : assessment;
}
