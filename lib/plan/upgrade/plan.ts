import { counted, present } from "@/lib/base/collections";
import type { DeploymentOptions, ModifiedResource } from "@/lib/fleet/types";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { Rendered } from "@/lib/helm/rendering";
import type { Values } from "@/lib/helm/yaml";
import type { Capabilities } from "@/lib/kube/capabilities";
import { type Address, addressText, isA, type KubeObject } from "@/lib/kube/object";
import { CLAIMS } from "@/lib/kube/resources";
import { withUndo } from "@/lib/plan/undo";
import { markBreakage } from "../breakage";
import { cascade } from "../cascade";
import type { ClusterIndex } from "../cluster-index";
import { type ObjectOutcomes, refOf } from "../object-outcomes";
import { placed } from "../placement";
import type { Cause, Plan, PlannedObject, UpgradeWarning } from "../types";
import { mountersOf } from "../workloads";
import { checkAgentFailures } from "./agent-failures";
import type { UpgradeBaseline } from "./baseline";
import { doubtsBeyond } from "./beyond";
import { checkCertificates, checkRenewals } from "./certificates";
import { type CheckContext, isFinding, markFinding, type UpgradeCheck } from "./check";
import { checkClaims, othersClaimsMounted } from "./claims";
import { contextOf } from "./context";
import { checkCustomResources } from "./custom-resources";
import { checkData } from "./data";
import { planRunOnce } from "./hooks";
import { checkRenamedJobs, type JobReports } from "./jobs";
import { checkKinds } from "./kinds";
import { checkNetworkPolicies } from "./network-policies";
import type { Pair } from "./pairs";
import { checkPods } from "./pods";
import { checkReferences } from "./references";
import { checkRefusals } from "./refusals";
import { doubtUnfinished, removeDropped, removeReleasedVolumes, removeScaledAway } from "./removals";
import { checkRights } from "./rights";
import { checkDropped, upgradeRisk } from "./risk";
import { checkRoutes } from "./routes";
import { checkSecrets } from "./secrets";
import { checkServices } from "./services";
import { checkSettings } from "./settings";
import { checkStoreAccounts } from "./store-accounts";
import { checkStoreVersions } from "./store-versions";
import { checkTakenAway } from "./taken-away";
import { unseenIn } from "./unseen";

export interface UpgradedRelease {
  cluster: string;
  bundle: string;
  release: Required<Address>;
  cause: Cause;
}

/** One release that an agent is about to upgrade, or would after a change. */
export interface UpgradeInput extends UpgradedRelease {
  options: DeploymentOptions;
  /** All that the agent gives Helm. */
  values?: Values;
  /** What the chart says when it refuses to upgrade this release. `rendered` is then what it would install. */
  refusal?: string;
  agentVersion?: string;
  baseline: UpgradeBaseline;
  /** Set in place of a record that cannot be read: why not, and the objects that the agent last reported. */
  reported?: { problem: string; objects: KubeObject[] };
  /** Set when the cluster cannot be read, and the record is the applied version's own render. */
  unread?: Pick<Rendered, "unknownFields"> & { jobs?: JobReports };
  rendered: Rendered;
  /** What the bundles that it depends on will have deployed before it. */
  awaited?: KubeObject[];
  /** The deployment's `status.modifiedStatus`. */
  modified?: ModifiedResource[];
  capabilities?: Capabilities;
  /** Live objects that were read whole, with their field managers: the release's, and what its pods take keys from. */
  live?: KubeObject[];
  scrub: (text: string) => string;
}

export interface UpgradePlan {
  plan: Plan;
  pairs: Pair[];
  warnings: UpgradeWarning[];
  checked: string[];
  unseen: string[];
  /** Whether it deletes or writes over anything, or may, or stops the agent. A first install that does none harms nothing. */
  touchesWhatIsThere: boolean;
  /** Whether a plan from the release alone could turn out otherwise on the whole cluster. */
  needsCluster: boolean;
}

/** For a new version that could not be read or rendered. */
export const unknownUpgrade = (
  { release, ...subject }: UpgradedRelease,
  reason: string,
  basis: Plan["basis"],
): Plan => ({
  ...subject,
  release: addressText(release),
  action: "upgrade",
  risk: "unknown",
  objects: [],
  hooks: [],
  unknowns: [reason],
  notes: [],
  basis,
});

/** Who mounts a claim today matters more than who still would. */
function withMounters(now: ClusterIndex, object: PlannedObject): PlannedObject {
  const claim = object.mountedBy && now.find(CLAIMS, object);
  return claim ? { ...object, mountedBy: mountersOf(now, claim).map(refOf) } : object;
}

function notesOn({ options, cause, baseline }: UpgradeInput, outcomes: ObjectOutcomes) {
  if (cause.isInstall && !baseline.record) return [];
  const gone = [...outcomes.gone];
  return present([
    gone.length > 0 && options.keepResources && "keepResources does not protect what an upgrade drops.",
    gone.some((object) => isA(object, CLAIMS)) && "Going back to the old version brings a deleted claim back empty.",
    options.helm?.atomic && "If the upgrade fails, helm.atomic rolls it back, which deletes what it added.",
  ]);
}

/** The questions that an upgrade has to answer, once it is known what goes. */
const CHECKS: UpgradeCheck[] = [
  checkAgentFailures,
  checkRefusals,
  checkClaims,
  checkData,
  checkStoreVersions,
  checkStoreAccounts,
  checkSettings,
  checkSecrets,
  checkCertificates,
  checkRenewals,
  checkServices,
  checkReferences,
  checkRoutes,
  checkPods,
  checkRights,
  checkNetworkPolicies,
  checkKinds,
  checkTakenAway,
  checkRenamedJobs,
  checkDropped,
];

/** The kinds that the checks look for outside the release. A gap in any other matters only when something goes. */
const CHECKED_RESOURCES =
  /\b(pods|deployments|statefulsets|daemonsets|(cron)?jobs|services|ingresses|\w*routes|networkpolicies|\w*role(binding)?s|\w+webhookconfigurations)\b/i;

const NAMED_OBJECT = /(\b[A-Z][A-Za-z]+ [a-z\d-]+\/[a-z\d.:-]+)/;

/** A check quotes paths, labels and hosts, which a chart may have made from a secret value. Names are public already. */
const besideNames = (scrub: UpgradeInput["scrub"]) => (text: string) =>
  text
    .split(NAMED_OBJECT)
    .map((part, at) => (at % 2 ? part : scrub(part)))
    .join("");

/** The checks speak of an upgrade. */
const ofInstall = (text: string) => text.replace(/\b([Tt]he|this) upgrade\b/g, "$1 install");

/** Marks all that Helm and the hooks delete, and what follows from it. */
function markDeletions(context: CheckContext) {
  const { upgrade, pairs, now, outcomes } = context;
  const { baseline, release } = upgrade;
  removeDropped(outcomes, now, pairs, !baseline.record);
  const unfinished = baseline.unfinished.map((object) => placed(now, object, release.namespace));
  doubtUnfinished(outcomes, now, unfinished, pairs);
  removeScaledAway(context);
  removeReleasedVolumes(context);
  const { hooks, deletes, remade, results: ofHooks } = planRunOnce(context);
  const results = [...ofHooks, ...checkCustomResources(context)];
  cascade(outcomes, new Set(), context.liveOf);
  markBreakage(outcomes);
  return { hooks, results, remade, mayDelete: deletes || outcomes.gone.size + outcomes.doubts.size > 0 };
}

export function planUpgrade(upgrade: UpgradeInput, now: ClusterIndex): UpgradePlan {
  const { cluster, bundle, release, cause, baseline, reported, rendered } = upgrade;
  const hide = besideNames(upgrade.scrub);
  const scrub = (text: string) => hide(cause.isInstall ? ofInstall(text) : text);
  const { context, written, wasAsked } = contextOf(upgrade, now);
  const { outcomes, pairs } = context;
  const { hooks, mayDelete, remade, ...deletions } = markDeletions(context);
  const results = [...deletions.results, ...CHECKS.flatMap((check) => check({ ...context, remade }))];
  const findings = results
    .filter(isFinding)
    .map((it) => ({ ...it, text: scrub(it.text), field: it.field && scrub(it.field), fix: scrub(it.fix) }));
  const warnings = findings.map((finding) => markFinding(outcomes, finding));

  const objects = withUndo(outcomes, outcomes.planned(), "upgrade").map((object) => withMounters(now, object));
  const unreadable = baseline.record && manifestOf(baseline.record).unreadable;
  const unknowns = present([
    reported &&
      `${reported.problem.replace(/\.$/, "")}. The new version is compared with the objects that the agent last reported, and all that follows from a deletion is unknown.`,
    unreadable && `${counted(unreadable, "document")} of the release's manifest could not be parsed`,
    ...rendered.doubts,
    ...outcomes.doubts,
    ...doubtsBeyond(outcomes, pairs),
    ...now.inventory.gaps.filter((gap) => outcomes.gone.size || (wasAsked() && CHECKED_RESOURCES.test(gap))),
  ]) as string[];
  const plan: Plan = {
    cluster,
    bundle,
    release: addressText(release),
    action: "upgrade",
    cause,
    risk: upgradeRisk(context, { objects, unknowns, findings }),
    objects,
    hooks,
    unknowns,
    notes: notesOn(upgrade, outcomes),
    basis: upgrade.unread || (reported && !now.objects.length) ? "status" : "cluster",
  };
  return {
    plan,
    pairs: written,
    warnings,
    checked: results.flatMap((result) => (isFinding(result) ? [] : scrub(result.checked))),
    unseen: unseenIn(context, hooks).map(scrub),
    touchesWhatIsThere:
      mayDelete ||
      findings.some(({ code }) => code === "agent-crashes") ||
      context.continued.length + othersClaimsMounted(context).length > 0,
    needsCluster: wasAsked() || objects.length + unknowns.length > 0,
  };
}
