import { present, someOf } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { isApplied } from "@/lib/fleet/progress";
import { selects } from "@/lib/fleet/selector";
import { type BundleDeployment, LABEL } from "@/lib/fleet/types";
import { isWithin } from "@/lib/fleet/version";
import type { ObjectId, Remark } from "../types";

export interface RemarkInputs {
  deployment: BundleDeployment;
  fleet: Fleet;
  ref: ObjectId;
  isFalseAlarm: boolean;
  /** Whether the deployment's `modifiedStatus` lists the object. */
  isReported: boolean;
  /** The release's current Helm revision. */
  revision?: number;
}

const LISTED_AT_MOST = 10;

/** How Helm words a rollback that fails. Fleet puts that in the Ready condition, but only until its next look. */
const ROLLBACK_FAILURE =
  /^(cannot patch|failed to (replace|create|update|patch|recreate)|unable to |release \S+ failed|no \w+ with the name|(pre|post)-rollback|could not get information|original object)/;

/** The agent's rollback reads the Helm options without checking that there are any. */
const CRASHING_WITHOUT_HELM_OPTIONS = ">=0.13.7 <=0.16.1";
/** Later agents wake themselves for as long as anything is reported. */
const LOOKING_ONLY_ON_CHANGES = "<0.14.0";

const FORCE = "replaces every object of the release whole, which drops what controllers have added to them";

const warning = (text: string): Remark => ({ tone: "warning", text });
const info = (text: string): Remark => ({ tone: "info", text });

const correctionOf = ({ spec }: BundleDeployment) => spec?.correctDrift ?? spec?.options?.correctDrift;

const forceText = (deployment: BundleDeployment) =>
  correctionOf(deployment)?.force
    ? `correctDrift.force is set, so each attempt ${FORCE}.`
    : `correctDrift.force may get past a failure, but it ${FORCE}.`;

function looping({ deployment, fleet, ref, revision }: RemarkInputs) {
  const isMissing = deployment.status?.modifiedStatus?.some(
    (it) => it.missing && !it.exist && it.kind === ref.kind && it.name === ref.name,
  );
  const when = isWithin(fleet.version, LOOKING_ONLY_ON_CHANGES)
    ? "whenever one of its objects changes"
    : "again and again";
  const effect = isMissing
    ? `Each rollback creates the ${ref.kind} again, so it runs again each time it has removed itself.`
    : `Fleet rolls the release back ${when}, and no rollback removes the difference.`;
  return warning(
    present([
      `correctDrift will loop on this. ${effect}`,
      `Every rollback is a new Helm revision${revision ? `, and the release is at revision ${revision}` : ""}.`,
      correctionOf(deployment)?.force && `With force, each one ${FORCE}.`,
    ]).join(" "),
  );
}

function correcting({ deployment }: RemarkInputs) {
  const hasFailed = deployment.status?.conditions?.some(
    ({ type, status, message }) => type === "Ready" && status === "False" && ROLLBACK_FAILURE.test(String(message)),
  );
  const state = hasFailed
    ? "correctDrift is on, but the correction is failing: Helm could not roll the release back. The agent's log has the cause."
    : "correctDrift is on, and undoes a change within seconds. If this one stays, the correction is failing, and the agent's log has the cause.";
  return warning(`${state} ${forceText(deployment)}`);
}

function correction(situation: RemarkInputs) {
  const { deployment, fleet, isFalseAlarm, isReported } = situation;
  const { spec, status } = deployment;
  if (!correctionOf(deployment)?.enabled) return undefined;
  const later = isFalseAlarm ? " After that, it will loop on this false alarm." : "";
  if (spec?.paused || spec?.offSchedule) {
    const why = spec.paused ? "paused" : "outside its schedule";
    return warning(`correctDrift is on, but Fleet corrects nothing while the deployment is ${why}.${later}`);
  }
  if (spec?.options && !spec.options.helm && isWithin(fleet.version, CRASHING_WITHOUT_HELM_OPTIONS))
    return warning(
      `correctDrift is on, but the correction is failing: this Fleet cannot roll back a bundle with no Helm options, and then does not update its status either. Set one in fleet.yaml, such as helm.maxHistory: 2.${later}`,
    );
  if (isReported) return isFalseAlarm ? looping(situation) : correcting(situation);
  if (isFalseAlarm) return undefined;
  return (status?.modifiedStatus?.length ?? 0) >= LISTED_AT_MOST
    ? info("correctDrift is on. Fleet's list is full, so it is not known whether Fleet has seen this change.")
    : warning(
        `correctDrift is on, but Fleet does not report this change, so it will not correct it. Either Fleet cannot see it, or the correction is failing, after which Fleet can say Ready. ${forceText(deployment)}`,
      );
}

function isHeldUpBy(dependant: BundleDeployment, { metadata: { labels = {} } }: BundleDeployment) {
  const workspace = dependant.metadata.labels?.[LABEL.bundleNamespace];
  return dependant.spec?.dependsOn?.some(({ name, selector, acceptedStates }) => {
    if ((!name && !selector) || acceptedStates?.includes("Modified")) return false;
    const isNamed = !name || (labels[LABEL.bundleName] === name && labels[LABEL.bundleNamespace] === workspace);
    return isNamed && (!selector || selects(selector, labels));
  });
}

function dependants({ deployment, fleet, isReported }: RemarkInputs) {
  if (!isReported) return [];
  const heldUp = fleet
    .deploymentsOn(fleet.clusterIdOf(deployment))
    .filter((other) => other.metadata.name !== deployment.metadata.name && isHeldUpBy(other, deployment));
  const isWaiting = (other: BundleDeployment) => !isApplied(other);
  const names = (some: BundleDeployment[]) => someOf(some.map(({ metadata }) => metadata.name).sort());
  const [now, later] = [names(heldUp.filter(isWaiting)), names(heldUp.filter((other) => !isWaiting(other)))];
  const cause = "While Fleet reports this bundle as Modified,";
  return [
    now && warning(`${cause} those that depend on it are waiting to deploy: ${now}.`),
    later && info(`${cause} those that depend on it cannot deploy their next change: ${later}.`),
  ];
}

/** What follows from a change or a false alarm. No remark quotes Fleet, whose messages can hold a Secret's data. */
export const remarksOn = (situation: RemarkInputs): Remark[] =>
  present([correction(situation), ...dependants(situation)]);
