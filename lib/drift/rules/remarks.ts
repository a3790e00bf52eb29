import { present, someOf } from "@/lib/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { selects } from "@/lib/fleet/selector";
import { type BundleDeployment, LABEL, type LabelSelector } from "@/lib/fleet/types";
import type { ObjectRef, Remark } from "../types";

export interface Situation {
  deployment: BundleDeployment;
  fleet: Fleet;
  ref: ObjectRef;
  isFalseAlarm: boolean;
  /** Whether the deployment's `modifiedStatus` lists the object. */
  isReported: boolean;
  /** The release's current Helm revision. */
  revision?: number;
}

const LISTED_AT_MOST = 10;

/** How Helm words a rollback that fails. Fleet puts that in the Ready condition, in place of the usual list of changes. */
const ROLLBACK_FAILURE =
  /^(cannot patch|failed to (replace|create|update|patch|recreate)|unable to |release \S+ failed|no \w+ with the name|(pre|post)-rollback|could not get information|original object)/;

const FORCE = "replaces every object of the release whole, which drops what controllers have added to them";

const warning = (text: string): Remark => ({ tone: "warning", text });
const info = (text: string): Remark => ({ tone: "info", text });

const correctionOf = ({ spec }: BundleDeployment) => spec?.correctDrift ?? spec?.options?.correctDrift;

function looping({ deployment, ref, revision }: Situation) {
  const isMissing = deployment.status?.modifiedStatus?.some(
    (it) => it.missing && !it.exist && it.kind === ref.kind && it.name === ref.name,
  );
  const effect = isMissing
    ? `Each rollback creates the ${ref.kind} again, so it runs again each time it has removed itself.`
    : "Fleet rolls the release back each time it looks, and no rollback settles it.";
  return warning(
    present([
      `correctDrift will loop on this. ${effect}`,
      `Every rollback is a new Helm revision${revision ? `, and the release is at revision ${revision}` : ""}.`,
      correctionOf(deployment)?.force && `With force, each one ${FORCE}.`,
    ]).join(" "),
  );
}

function correcting({ deployment }: Situation) {
  const hasFailed = deployment.status?.conditions?.some(
    ({ type, status, message }) => type === "Ready" && status === "False" && ROLLBACK_FAILURE.test(String(message)),
  );
  const state = hasFailed
    ? "correctDrift is on, but the correction is failing: Helm could not roll the release back. The deployment's Ready condition has the cause."
    : "correctDrift is on, and undoes a change within seconds. If this one stays, the correction is failing, and the agent's log has the cause.";
  const force = correctionOf(deployment)?.force
    ? `correctDrift.force is set, so each attempt ${FORCE}.`
    : `correctDrift.force may get past that, but it ${FORCE}.`;
  return warning(`${state} ${force}`);
}

function correction(situation: Situation) {
  const { deployment, isFalseAlarm, isReported } = situation;
  const { spec, status } = deployment;
  if (!correctionOf(deployment)?.enabled) return undefined;
  if (spec?.paused || spec?.offSchedule) {
    const why = spec.paused ? "paused" : "outside its schedule";
    const later = isFalseAlarm ? " After that, it will loop on this false alarm." : "";
    return warning(`correctDrift is on, but Fleet corrects nothing while the deployment is ${why}.${later}`);
  }
  if (isReported) return isFalseAlarm ? looping(situation) : correcting(situation);
  if (isFalseAlarm) return undefined;
  return (status?.modifiedStatus?.length ?? 0) >= LISTED_AT_MOST
    ? info("correctDrift is on. Fleet's list is full, so it is not known whether Fleet has seen this change.")
    : warning("correctDrift is on, but Fleet does not report this change, so it will not set out to correct it.");
}

type Dependency = { name?: string; selector?: LabelSelector; acceptedStates?: string[] };

function isHeldUpBy(dependant: BundleDeployment, { metadata: { labels = {} } }: BundleDeployment) {
  const workspace = dependant.metadata.labels?.[LABEL.bundleNamespace];
  return dependant.spec?.dependsOn?.some(({ name, selector, acceptedStates }: Dependency) => {
    if ((!name && !selector) || acceptedStates?.includes("Modified")) return false;
    const isNamed = !name || (labels[LABEL.bundleName] === name && labels[LABEL.bundleNamespace] === workspace);
    return isNamed && (!selector || selects(selector, labels));
  });
}

function dependants({ deployment, fleet, isReported }: Situation) {
  if (!isReported) return [];
  const heldUp = fleet
    .deploymentsOn(fleet.clusterIdOf(deployment))
    .filter((other) => other.metadata.name !== deployment.metadata.name && isHeldUpBy(other, deployment));
  const isWaiting = ({ spec, status }: BundleDeployment) => spec?.deploymentID !== status?.appliedDeploymentID;
  const names = (some: BundleDeployment[]) => someOf(some.map(({ metadata }) => metadata.name).sort());
  const [now, later] = [names(heldUp.filter(isWaiting)), names(heldUp.filter((other) => !isWaiting(other)))];
  const cause = "While Fleet reports this bundle as Modified,";
  return [
    now && warning(`${cause} those that depend on it are waiting to deploy: ${now}.`),
    later && info(`${cause} those that depend on it cannot deploy their next change: ${later}.`),
  ];
}

/** What follows from a change or a false alarm. No remark quotes Fleet, whose messages can hold a Secret's data. */
export const remarksOn = (situation: Situation): Remark[] => present([correction(situation), ...dependants(situation)]);
