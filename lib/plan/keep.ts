import { someOf, unique } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { heldUpgrade, isApplied, matchesValues } from "@/lib/fleet/progress";
import { releaseOf } from "@/lib/fleet/release-name";
import type { BundleDeployment, Content } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { addressText, type Secret } from "@/lib/kube/object";
import { whyChartMayVary } from "./keep-scan";
import { adoptedObjects, deploymentsSharingObjects } from "./notes";
import { described, isGone } from "./object-outcomes";
import type { Reading } from "./plan";
import type { ObjectRef, Plan } from "./types";
import type { Uninstall } from "./uninstall";

/**
 * A keep deploys the same chart with the same values once more, so it changes nothing as long as the chart renders the
 * same. Each check names one way in which it might not, or in which the agent would never finish.
 */
export interface KeepInput {
  fleet: Fleet;
  uninstall: Uninstall;
  deployment: BundleDeployment;
  reading: Reading;
  content?: Content;
  optionsSecret?: Secret;
  /** Of the keep as an upgrade. Absent when it could not be planned. */
  plans?: Plan[];
}

type Check = (input: KeepInput) => string | false | undefined;

const fleetKnowsKeep: Check = ({ fleet, uninstall: { agent } }) => {
  if (!agent.version) return "Fleet's version is unknown, and before v0.7 it ignores keepResources";
  const old = [agent.version, fleet.version].find((version) => isWithin(version, VERSIONS.withoutKeepResources));
  return old && `Fleet ${old} has no keepResources, which came in v0.7`;
};

const releaseIsSettled: Check = ({ deployment, reading, uninstall: { summary, release } }) => {
  if (!deployment.status?.release || !isApplied(deployment)) {
    return "the agent has not applied the bundle's last change, and a keep would roll that out";
  }
  if (addressText(release) !== addressText(releaseOf(deployment)))
    return `the bundle no longer names the release ${release.name}`;
  if (!summary && !("unread" in reading))
    return `the release ${release.name} has no readable record that belongs to this bundle`;
  return (
    summary &&
    summary.status !== "deployed" &&
    `the release is "${summary.status}", and a deploy could uninstall it or roll it back`
  );
};

const noUpgradeIsHeld: Check = ({ deployment }) =>
  heldUpgrade(deployment) && "an upgrade of it is held too, and Fleet has already replaced its values and its Content";

const agentWouldDeploy: Check = ({ deployment: { spec } }) =>
  spec?.offSchedule && "the cluster is outside its Schedule, so the agent would not deploy";

const nothingHasChangedHands: Check = ({ fleet, uninstall, deployment, reading }) => {
  const [heir] = deploymentsSharingObjects(fleet, uninstall);
  if (heir) return `bundle ${heir.metadata.name} shares its release or objects, and a keep would take them back`;
  if ("unread" in reading) return undefined;
  const live = (deployment.status?.resources ?? []).flatMap(
    ({ apiVersion = "", kind = "", ...address }) => reading.find({ apiVersion, kind }, address) ?? [],
  );
  const adopted = adoptedObjects(live, uninstall);
  return (
    adopted.length > 0 &&
    `another release has taken over ${someOf(adopted.map(described))}, and a keep would take that back`
  );
};

const valuesAreTheSame: Check = ({ deployment, optionsSecret }) => {
  const { spec } = deployment;
  if (spec?.options?.downstreamResources?.length) {
    return "it has downstreamResources, which may have changed since the last deploy";
  }
  if (spec?.options?.helm?.force || spec?.options?.correctDrift?.force)
    return "it deploys with force, which replaces its objects";
  return !matchesValues(deployment, optionsSecret) && "the Secret with its Helm values is missing or has changed";
};

const chartIsAtHand: Check = ({ deployment: { spec }, content }) => {
  if (spec?.helmChartOptions || spec?.ociContents)
    return "the agent would download its chart again, and Holdfast cannot check what it would get";
  return !content && "Fleet has already removed the Content that it was deployed from";
};

function whatWouldChange({ objects, upgrade }: Plan) {
  const named = (refs: ObjectRef[]) => someOf(unique(refs.map((ref) => `${ref.kind} ${addressText(ref)}`)));
  const lost = objects.filter(({ outcome }) => isGone(outcome));
  if (lost.length) return `it would delete ${named(lost)}`;
  const changed = [
    ...(upgrade?.parts ?? []).filter(({ group, change }) => group === "object" && change !== "added"),
    ...objects.filter(({ outcome }) => outcome !== "kept"),
  ];
  return changed.length ? `it could change ${named(changed)}` : upgrade?.warnings[0]?.text;
}

function whyFilesMayVary({ deployment: { spec, status }, content }: KeepInput) {
  if (spec?.options?.helm?.valuesFrom?.length)
    return "its values come from valuesFrom, which may have changed since the last deploy";
  return content && whyChartMayVary(content, Boolean(status?.release?.endsWith(":1")));
}

/** On an unread cluster, the plan has something to compare with only if the deployed version was rendered too. */
const isCompared = ({ upgrade }: Plan, reading: Reading) => ("unread" in reading ? upgrade?.fromChart : upgrade);

const nothingWouldChange: Check = (input) => {
  const { plans = [], reading } = input;
  if (!plans.some((plan) => isCompared(plan, reading))) return whyFilesMayVary(input);
  const unknowns = plans.flatMap((plan) => plan.unknowns);
  // What is unknown of a cluster is the same for both renders of a chart that cannot vary. No rescue is left there either.
  const doubt =
    "unread" in reading ? whyFilesMayVary(input) && unknowns.find((text) => text !== reading.unread) : unknowns[0];
  return (plans.map(whatWouldChange).find(Boolean) ?? doubt)?.replace(/\.$/, "");
};

const BEFORE_PLANNING = [
  fleetKnowsKeep,
  nothingHasChangedHands,
  noUpgradeIsHeld,
  releaseIsSettled,
  agentWouldDeploy,
  valuesAreTheSame,
  chartIsAtHand,
];

const firstRefusal =
  (checks: Check[]) =>
  (input: KeepInput): string | undefined => {
    for (const check of checks) {
      const reason = check(input);
      if (reason) return `Keeping ${input.uninstall.release.name} is a Helm upgrade, and is not safe here: ${reason}.`;
    }
    return undefined;
  };

export const refusalBeforePlanning = firstRefusal(BEFORE_PLANNING);

/** Why this release cannot be kept safely, if it cannot. */
export const keepRefusal = firstRefusal([...BEFORE_PLANNING, nothingWouldChange]);
