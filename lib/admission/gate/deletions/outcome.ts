import { execute } from "@/lib/admission/executor";
import type { Job } from "@/lib/admission/scheduler";
import { someOf, unique } from "@/lib/base/collections";
import { recordsIn, watchedHolds } from "@/lib/cluster/gate-records";
import { bundleOfRelease } from "@/lib/fleet/agent";
import { BUNDLE_DEPLOYMENTS, CLUSTERS } from "@/lib/fleet/types";
import type { HoldOutcome } from "@/lib/holds/facts";
import { isForDeployment, observationOf } from "@/lib/holds/lookups";
import { outcomeOfObjects, outcomeOfRescue, outcomeOfTarget } from "@/lib/holds/outcomes";
import { clearanceOf } from "@/lib/holds/phases";
import { HOLDS, type Hold, isOpen, PLAN_SETS, plansIn, targetOf } from "@/lib/holds/records";
import { addressText } from "@/lib/kube/object";
import { isSetOff } from "@/lib/plan/causes/shipped";
import type { Installed } from "@/lib/plan/cluster-index";
import { releaseName } from "@/lib/plan/headline";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { described } from "@/lib/plan/object-outcomes";
import { progressIn } from "@/lib/plan/progress";
import type { GateContext } from "../context";
import { gateHoldStore } from "../effects";

async function storedPlans({ client }: GateContext, { metadata }: Hold) {
  const set = await client.find(PLAN_SETS, metadata);
  return set ? plansIn(set) : [];
}

const releasesOf = ({ spec }: Hold, installed: Installed | undefined) =>
  (installed?.readable ?? []).filter(
    (release) => bundleOfRelease(release) === spec.target.name && release.status !== "uninstalled",
  );

/** What a watch tells of the uninstall that follows the deletion of a deployment. */
function watchedUninstall({ source }: GateContext, hold: Hold) {
  const fleet = source.fleet();
  const cluster = fleet.clusterIdOf(targetOf(hold));
  const { state, route, installed } = source.cluster(cluster);
  const successor = fleet.find(BUNDLE_DEPLOYMENTS, addressText(hold.spec.target));
  const isBack = successor?.status?.release && successor.metadata.uid !== hold.spec.target.uid;
  const releases = releasesOf(hold, installed).map(({ name, status }) => ({ name, status }));
  return { cluster, state, hasRoute: route !== "none", isBack: Boolean(isBack), releases };
}

async function outcomeOfUninstall(
  context: GateContext,
  hold: Hold,
  since: string,
  waitedMs: number,
): Promise<HoldOutcome> {
  const { cluster, state, hasRoute, isBack, releases: installed } = watchedUninstall(context, hold);
  if (!hasRoute)
    return { is: "unseen", text: `Holdfast has no route to its cluster, and cannot see what the agent does` };
  if (state !== "read") return { is: "waiting", text: `Waiting until ${cluster} can be read, to see the uninstall` };
  const plans = (await storedPlans(context, hold)).filter((plan) => plan.cluster === cluster && !isSetOff(plan));
  // Fleet leaves behind the record of some releases that it keeps.
  const kept = plans.filter(({ objects }) => objects.every(({ outcome }) => outcome === "kept")).map(releaseName);
  const releases = installed.filter(({ name }) => !kept.includes(name));
  const hasBegun = releases.some(({ status }) => status === "uninstalling");
  if (hasBegun || (releases.length && !isBack)) {
    const names = someOf(releases.map(({ name }) => name));
    return {
      is: "waiting",
      text: `Waiting for the agent to ${hasBegun ? "finish uninstalling" : "uninstall"} ${names}`,
    };
  }
  const reading = await context.readings.since(Date.now(), cluster);
  if ("unread" in reading) return { is: "waiting", text: `Waiting until ${cluster} can be read, to see the uninstall` };
  const objects = plans.flatMap((plan) => progressIn(plan, reading, since));
  if (isBack && (!plans.length || objects.some(({ progress }) => progress === "there")))
    return { is: "unseen", text: "Its bundle is deployed there again, and no uninstall was seen" };
  if (!plans.length)
    return {
      is: "unseen",
      text: "The release is gone. No plan was stored, so Holdfast cannot check that its objects are gone too",
    };
  return clearanceOf(hold.status)?.kind === "rescue" ? outcomeOfRescue(objects) : outcomeOfObjects(objects, waitedMs);
}

/** Fleet's objects that go with a Cluster or the like, and are still there. */
function coveredLeft({ source }: GateContext, { status }: Hold) {
  const [fleet, covers] = [source.fleet(), new Set(clearanceOf(status)?.covers)];
  const all = covers.size ? [...fleet.others, ...fleet.all(BUNDLE_DEPLOYMENTS)] : [];
  return all.filter(({ metadata }) => covers.has(metadata.uid ?? "")).map(described);
}

/** Each deployment of a GitRepo that is kept inherits the keep, which can fail for that one alone. */
async function outcomeOfKeep(context: GateContext, hold: Hold, left: string[]): Promise<HoldOutcome> {
  if (left.length) return { is: "waiting", text: `Waiting for Fleet to remove ${someOf(left)}` };
  const covers = new Set(clearanceOf(hold.status)?.covers);
  const heirs = recordsIn(context.source).holds.filter(
    (one) => isForDeployment(one) && covers.has(one.spec.target.uid),
  );
  const unkept = heirs.filter(
    (one) => isOpen(one) || !["keep", "routine"].includes(clearanceOf(one.status)?.kind ?? ""),
  );
  const names = someOf(unkept.map(({ spec }) => spec.target.name));
  if (unkept.some(isOpen)) return { is: "waiting", text: `Waiting to see what became of ${names}` };
  if (names)
    return {
      is: "failed",
      text: `The keep did not take effect for ${names}. See the history of each for what happened`,
    };
  const planned = (await storedPlans(context, hold)).filter((plan) => plan.cluster !== MANAGEMENT && !isSetOff(plan));
  return heirs.length < unique(planned.map(({ cluster, bundle }) => `${cluster} ${bundle}`)).length
    ? {
        is: "unseen",
        text: "Some deployments were deleted with no hold, so Holdfast did not see whether their releases were kept",
      }
    : { is: "done" };
}

const DETACHED =
  "The cluster is detached. Its agent had deployed each release with keepResources before the Cluster was deleted";

/** A deleted Cluster takes its route with it, and its deployments pass with no hold of their own. */
async function outcomeOfRequest(context: GateContext, hold: Hold): Promise<HoldOutcome> {
  const { target } = hold.spec;
  const outcome = outcomeOfTarget(target, await context.client.find(target, target));
  if (outcome.is !== "done") return outcome;
  const left = coveredLeft(context, hold);
  const isKept = clearanceOf(hold.status)?.kind === "keep";
  if (isKept && target.kind !== CLUSTERS.kind) return outcomeOfKeep(context, hold, left);
  if (left.length) return { is: "waiting", text: `Waiting for ${someOf(left)} to go` };
  if (isKept) return { is: "done", text: DETACHED };
  return hold.status.plans?.clusters.some((cluster) => cluster !== MANAGEMENT)
    ? { is: "done", text: `The ${target.kind} is gone, but Holdfast did not see whether its releases were uninstalled` }
    : outcome;
}

/** Follows a deletion that has gone through, until its outcome is seen. */
export const finishingDeletions = (context: GateContext): Job<Hold> => ({
  doing: "finishing",
  holds: () => watchedHolds(context.source, HOLDS, ({ status }) => status.phase === "Finishing"),
  inputsOf: (hold) => (isForDeployment(hold) ? watchedUninstall(context, hold) : []),
  async run(hold, waitedMs) {
    const { status } = hold;
    if (status.phase !== "Finishing") return undefined;
    const outcome = isForDeployment(hold)
      ? await outcomeOfUninstall(context, hold, status.since, waitedMs)
      : await outcomeOfRequest(context, hold);
    const observed = observationOf(hold, recordsIn(context.source), Date.now());
    return { hold: await execute(gateHoldStore(context), hold, { ...observed, outcome }), isUnsettled: true };
  },
});
