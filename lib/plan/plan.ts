import { counted, worstOf } from "@/lib/base/collections";
import { bundleOfRelease } from "@/lib/fleet/agent";
import type { Fleet } from "@/lib/fleet/fleet";
import { isApplied, reportsKeepDeployed } from "@/lib/fleet/progress";
import { isAgentBundle, reportedRelease } from "@/lib/fleet/release-name";
import { type BundleDeployment, LABEL } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { deleteEventsOf, hasResourcePolicy, parseManifest } from "@/lib/helm/manifest";
import { decodeRecord, type ReleaseRecord, type ReleaseSummary } from "@/lib/helm/release";
import { addressText, type KubeObject } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { CONFIG_MAPS, SECRETS } from "@/lib/kube/resources";
import { secretValuesOf } from "@/lib/masking/secret-values";
import { textMasker } from "@/lib/masking/text";
import { type AppliedOf, inPlaceOfCluster, type RenderedRelease, unseenClaimsLost } from "./applied-release";
import { markBreakage } from "./breakage";
import { cascade } from "./cascade";
import { ClusterIndex } from "./cluster-index";
import { planHooks } from "./hooks";
import { lostPasswordNotes } from "./lost-passwords";
import { clusterNotes, fleetNotes } from "./notes";
import { isGone, ObjectOutcomes } from "./object-outcomes";
import { placed } from "./placement";
import { isStalledByRescue, RESCUE_EFFECT } from "./rescue";
import { asFarAsReadable } from "./shapes";
import { type Plan, type PlannedHook, type PlannedObject, RISKS, type Risk } from "./types";
import { type PlanWithOutcomes, withUndo, withUndoBeside } from "./undo";
import { isKeptBy, type Uninstall } from "./uninstall";

/** A cluster's objects, or why there are none to look at. */
export type Reading = ClusterIndex | { unread: string; appliedOf?: AppliedOf };

interface Draft {
  outcomes: ObjectOutcomes;
  uninstall: Uninstall;
  /** The live objects that the release lists as its own. */
  own: KubeObject[];
  /** Its record, and the objects of that as they are written. */
  stored?: { record: ReleaseRecord; objects: KubeObject[] };
  hooks: PlannedHook[];
  sparedDrivers: string[];
  /** Data that goes, and that cannot be listed. */
  unseenLosses: string[];
  unknowns: string[];
  notes: string[];
}

export function riskOf(objects: PlannedObject[], unknowns: string[]): Risk {
  const risks = objects.map(({ outcome }): Risk => {
    if (outcome === "destroyed") return "data-loss";
    if (outcome === "unknown") return "unknown";
    return outcome === "kept" ? "routine" : "outage";
  });
  return worstOf(RISKS, unknowns.length ? [...risks, "unknown"] : risks);
}

export const takesValuesFromSecret = (deployment: BundleDeployment | undefined) =>
  !deployment || Boolean(deployment.spec?.options?.helm?.valuesFrom?.some((source) => source.secretKeyRef));

/** The live object where there is one, nothing where it is known to be absent, and otherwise the stored one. */
function liveOrStored({ outcomes, uninstall }: Draft, stored: KubeObject): KubeObject | undefined {
  const { kind, metadata } = stored;
  const live = outcomes.index.find(stored, metadata);
  const reportedMissing = uninstall.deployment?.status?.modifiedStatus?.some(
    (entry) => entry.missing && !entry.exist && entry.kind === kind && entry.name === metadata.name,
  );
  return live ?? (outcomes.index.isComplete(stored) || reportedMissing ? undefined : stored);
}

function removeCopiedResources({ outcomes, uninstall }: Draft) {
  if (uninstall.ignoresKeep || isWithin(uninstall.agent.version, VERSIONS.withoutCopiedResources)) return;
  for (const object of [...outcomes.index.all(SECRETS), ...outcomes.index.all(CONFIG_MAPS)]) {
    if (object.metadata.labels?.[LABEL.copiedFor] !== uninstall.bundle) continue;
    outcomes.remove(object, "Fleet copied it here for this bundle, and deletes it with the release");
  }
}

function protectionOf({ agent, ignoresKeep }: Uninstall, summary: ReleaseSummary) {
  if (isStalledByRescue(summary)) return "A rescue has stalled the uninstall";
  return !ignoresKeep && isKeptBy(agent, summary)
    ? "keepResources is deployed, so the agent only forgets the release"
    : undefined;
}

function fromRecord(
  draft: Draft,
  summary: ReleaseSummary,
  record: ReleaseRecord,
  manifest = parseManifest(record.manifest),
) {
  const { outcomes, uninstall } = draft;
  const doubts = new Set<string>();
  const place = (object: KubeObject) => placed(outcomes.index, asFarAsReadable(object, doubts), summary.namespace);
  const objects = manifest.objects.map(place);
  const protection = protectionOf(uninstall, summary);
  for (const stored of objects) {
    const object = liveOrStored(draft, stored);
    if (!object) continue;
    draft.own.push(object);
    if (protection) outcomes.mark(object, "kept", protection);
    else if (hasResourcePolicy(stored))
      outcomes.mark(object, "kept", "The release's manifest gives it a resource policy");
    else if (hasResourcePolicy(object))
      outcomes.remove(
        object,
        "Helm deletes it: an uninstall ignores a keep annotation that is only on the live object",
      );
    else outcomes.remove(object, "Helm deletes it with the release");
  }
  if (isStalledByRescue(summary)) draft.notes.push(RESCUE_EFFECT);
  if (protection) return;
  draft.stored = { record, objects };

  if (manifest.unreadable)
    draft.unknowns.push(`${counted(manifest.unreadable, "document")} of the release's manifest could not be parsed`);
  // Finding the secret values parses every manifest again, which only a release with delete hooks needs.
  const runsHooks = record.hooks?.some((hook) => deleteEventsOf(hook).length > 0);
  const secrets = runsHooks ? secretValuesOf(record, takesValuesFromSecret(uninstall.deployment)) : [];
  const scrub = textMasker(secrets);
  if (runsHooks) Object.assign(draft, planHooks(outcomes, { record, objects, place, scrub }));
  draft.unknowns = [...draft.unknowns, ...doubts];
  removeCopiedResources(draft);
}

/** Only `keepResources` proves that nothing goes: the agent has reported that very version as applied. */
function fromRender(draft: Draft, { summary, record, manifest, hasRoute }: RenderedRelease, problem: string) {
  const { uninstall } = draft;
  fromRecord(draft, summary, record, manifest);
  const isKept = protectionOf(uninstall, summary) && uninstall.agent.version;
  const consequence = isKept
    ? "The release record could not be checked for keepResources."
    : "The plan rests on a render of the deployed version, and what follows for the rest of the cluster is unknown.";
  if (!isKept || hasRoute) draft.unknowns.unshift(`${problem.replace(/\.$/, "")}. ${consequence}`);
}

function fromStatus(draft: Draft, problem: string) {
  const { outcomes, uninstall } = draft;
  const { deployment, agent, cause } = uninstall;
  const isKept =
    reportsKeepDeployed(deployment) &&
    cause.code !== "release-renamed" &&
    !isWithin(agent.version, VERSIONS.withoutKeepResources);
  const listed = deployment?.status?.resources ?? [];
  for (const { apiVersion = "", kind = "", namespace, name = "" } of listed) {
    const object = liveOrStored(draft, { apiVersion, kind, metadata: { namespace, name } });
    if (!object) continue;
    draft.own.push(object);
    if (isKept) outcomes.mark(object, "kept", "The agent reports keepResources as deployed");
    else
      outcomes.remove(
        object,
        "The agent reports it as part of the release. Whether a resource policy keeps it is unknown",
      );
  }
  const consequence = isKept
    ? "The release record could not be checked for keepResources."
    : `Delete hooks, resource policies and all that follows from the deletions are unknown${listed.length ? "" : ", and the agent lists no objects"}.`;
  draft.unknowns.push(`${problem.replace(/\.$/, "")}. ${consequence}`);
}

/** The cluster was read, and this bundle owns no readable release on it. */
function withoutRecord(draft: Draft) {
  const { outcomes, uninstall } = draft;
  const { readable, corrupt } = outcomes.index.installed;
  const name = addressText(uninstall.release);
  const problem = corrupt.find((release) => addressText(release) === name)?.problem;
  const other = readable.find((release) => addressText(release) === name);
  if (problem) return fromStatus(draft, problem);
  if (!other && uninstall.deployment && reportedRelease(uninstall.deployment)) {
    return fromStatus(draft, `The agent reports the release ${name}, but the cluster has no record of it`);
  }
  if (!other) return void draft.notes.push("No release was installed, so there is nothing to uninstall.");
  const owner = bundleOfRelease(other);
  // A failed takeover can be rolled back, and the release is then this bundle's again.
  if (other.status !== "deployed")
    return fromStatus(draft, `Release ${name} may be moving to another owner, and its status is "${other.status}"`);
  const whose = owner && owner !== uninstall.bundle ? `bundle ${owner}` : "another installer";
  draft.notes.push(`Release ${name} belongs to ${whose}, so this deletion removes nothing.`);
}

function start(draft: Draft, reading: Reading, rendered: RenderedRelease | undefined) {
  const { summary, bundle } = draft.uninstall;
  if (isAgentBundle(bundle)) return void draft.notes.push("An agent never uninstalls its own bundle.");
  if ("unread" in reading)
    return rendered ? fromRender(draft, rendered, reading.unread) : fromStatus(draft, reading.unread);
  const secret = summary && reading.find(SECRETS, { namespace: summary.namespace, name: summary.secretName });
  return summary && secret ? fromRecord(draft, summary, decodeRecord(secret)) : withoutRecord(draft);
}

/** A pause does not stop a deploy that has begun, and Helm writes its record only once the chart is rendered. */
const deployInFlight = ({ isHeld, deployment }: Uninstall) =>
  isHeld && deployment && !isApplied(deployment)
    ? [
        "The agent has not reported the bundle's last change as applied. If it is still deploying it, more may be deleted.",
      ]
    : [];

export const NOTHING_READ = new ClusterIndex({ objects: [], gaps: [], exhaustive: false });

/** A deployment that never had a release has nothing to render. */
export const appliedIn = (reading: Reading, { deployment }: Uninstall) =>
  "unread" in reading && deployment?.status?.release ? reading.appliedOf?.(deployment) : undefined;

function planOne(
  fleet: Fleet,
  uninstall: Uninstall,
  reading: Reading,
  goingElsewhere: ReadonlySet<string>,
): PlanWithOutcomes {
  const applied = appliedIn(reading, uninstall);
  const rendered = applied && "record" in applied ? inPlaceOfCluster(applied, uninstall) : undefined;
  const read = "unread" in reading ? NOTHING_READ : reading;
  const outcomes = new ObjectOutcomes(rendered?.index ?? read, read);
  const draft: Draft = {
    outcomes,
    uninstall,
    own: [],
    hooks: [],
    sparedDrivers: [],
    unseenLosses: [],
    unknowns: [],
    notes: [],
  };
  start(draft, reading, rendered);
  if (applied && "problem" in applied)
    draft.notes.push(`This plan rests on the agent's list alone. ${applied.problem.replace(/\.$/, "")}.`);
  cascade(outcomes, goingElsewhere);
  markBreakage(outcomes, draft.sparedDrivers);

  const objects = withUndo(outcomes, outcomes.planned(), "uninstall");
  const acts = outcomes.gone.size > 0 || draft.hooks.length > 0;
  const unseenLosses = rendered ? [...draft.unseenLosses, ...unseenClaimsLost(outcomes)] : [];
  const unknowns = [
    ...draft.unknowns,
    ...unseenLosses,
    ...outcomes.doubts,
    ...deployInFlight(uninstall),
    ...(acts ? outcomes.index.inventory.gaps : []),
  ];
  const plan: Plan = {
    cluster: uninstall.cluster,
    bundle: uninstall.bundle,
    release: addressText(uninstall.release),
    action: "uninstall",
    cause: uninstall.cause,
    risk: unseenLosses.length ? "data-loss" : riskOf(objects, unknowns),
    objects,
    hooks: draft.hooks,
    unknowns,
    notes: [
      ...draft.notes,
      ...(draft.stored ? lostPasswordNotes(outcomes, draft.stored.record, draft.stored.objects) : []),
      ...(acts ? [...fleetNotes(fleet, uninstall), ...clusterNotes(outcomes, uninstall, draft.own)] : []),
    ],
    basis: "unread" in reading ? "status" : "cluster",
  };
  return { plan, outcomes };
}

/** Together they also take an object that has an owner in each. */
function planEach(fleet: Fleet, uninstalls: Uninstall[], reading: Reading) {
  const alone = uninstalls.map((uninstall) => planOne(fleet, uninstall, reading, new Set()));
  const hasSharedObjects =
    "objects" in reading && reading.objects.some(({ metadata }) => (metadata.ownerReferences?.length ?? 0) > 1);
  if (uninstalls.length < 2 || !hasSharedObjects) return alone;
  const going = alone.map(({ plan }) => new Set(plan.objects.filter(({ outcome }) => isGone(outcome)).map(refKey)));
  const all = going.flatMap((keys) => [...keys]);
  return uninstalls.map((uninstall, at) =>
    planOne(fleet, uninstall, reading, new Set(all.filter((key) => !going[at]?.has(key)))),
  );
}

/** Plans uninstalls on one cluster, in their order. */
export const planUninstalls = (fleet: Fleet, uninstalls: Uninstall[], reading: Reading): Plan[] =>
  planEach(fleet, uninstalls, reading).map((one, _, all) => withUndoBeside(one, all));
