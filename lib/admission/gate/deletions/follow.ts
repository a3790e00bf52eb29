import { execute } from "@/lib/admission/executor";
import type { Job } from "@/lib/admission/scheduler";
import { isRegistered, recordsIn, watchedHolds } from "@/lib/cluster/gate-records";
import { isTargeted } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { TargetState } from "@/lib/holds/facts";
import { currentCause, heldObject, isForDeployment, observationOf } from "@/lib/holds/lookups";
import { HELD_LABEL, HOLDS, type Hold, isOpen } from "@/lib/holds/records";
import { isCauseSettled } from "@/lib/holds/waiting";
import { isGoing, type KubeObject } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import type { GateContext } from "../context";
import { gateHoldStore } from "../effects";
import { isTargetedNow } from "../fresh";

/** It is not enough that Fleet has stopped asking. The Bundle must have come back, or Fleet must have written the deployment again. */
async function isWantedAgain({ client, source }: GateContext, { status }: Hold, deployment: BundleDeployment) {
  if (!status.seenUntargeted && !status.paused) return false;
  if (
    !status.seenUntargeted &&
    (await client.get(BUNDLE_DEPLOYMENTS, deployment.metadata)).metadata.labels?.[HELD_LABEL]
  )
    return false;
  return isTargetedNow(client, source.fleet(), deployment);
}

async function stateOfDeployment(context: GateContext, hold: Hold, deployment: BundleDeployment): Promise<TargetState> {
  const fleet = context.source.fleet();
  const { status } = hold;
  const targeted = isTargeted(fleet, deployment);
  if (targeted && (await isWantedAgain(context, hold, deployment)))
    return { is: "withdrawn", text: "Its bundle targets the cluster again" };
  const isSettled = isCauseSettled(status, Date.now()) || (targeted && status.seenUntargeted);
  const isPaused = Boolean(deployment.spec?.paused && deployment.metadata.labels?.[HELD_LABEL]);
  return {
    is: "waiting",
    cause: isSettled ? undefined : currentCause(fleet, hold, deployment),
    deployment: { isTargeted: targeted, isPaused },
  };
}

/** The watch serves for as long as it shows the object undeleted, and no request is on its way. It has no CRDs. */
async function targetStateOf(
  context: GateContext,
  hold: Hold,
  watched: KubeObject | undefined,
): Promise<TargetState | undefined> {
  const { target } = hold.spec;
  const mustRead = isGoing(target, watched) || target.kind === CRDS.kind || hold.status.phase === "Begun";
  const live = mustRead ? await context.client.find(target, target) : watched;
  if (isGoing(target, live)) return { is: "through" };
  if (!watched) return undefined;
  const cause = () => (hold.status.cause ? undefined : currentCause(context.source.fleet(), hold, watched));
  const state: TargetState = isForDeployment(hold)
    ? await stateOfDeployment(context, hold, watched)
    : { is: "waiting", cause: cause() };
  return state.is === "waiting" && mustRead ? { ...state, version: live?.metadata.resourceVersion } : state;
}

/** The quick steps of a deletion, which read no downstream cluster and so are never kept waiting by one. */
export const followingDeletions = (context: GateContext): Job<Hold> => ({
  doing: "following",
  holds: () => watchedHolds(context.source, HOLDS, (hold) => isOpen(hold) && isRegistered(context.source)),
  async run(hold) {
    const object = heldObject(context.source.fleet(), hold);
    const readAt = hold.status.phase === "Begun" ? Date.now() : undefined;
    const target = await targetStateOf(context, hold, object);
    const observed = observationOf(hold, recordsIn(context.source), Date.now());
    return { hold: await execute(gateHoldStore(context, { object }), hold, { ...observed, target, readAt }) };
  },
});
