import { isTargeted } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { HELD_LABEL, type Hold } from "@/lib/holds/records";
import { isTerminating } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { STILL_TARGETED } from "@/lib/plan/causes/deployment";
import { nowText } from "@/lib/webhook/group";
import { expireClearance } from "./clearance";
import { type GateContext, wakeBundle } from "./context";
import { isTargetedNow } from "./fresh";
import {
  clearedAbove,
  currentCause,
  heldObject,
  isForDeployment,
  isLive,
  POLICY_ENDINGS,
  type Records,
  standingDecision,
  withCause,
  withEvent,
} from "./holds";
import { takeBackPasses } from "./passes";

/** A git job prunes and writes in several steps. After this, later commits must not rewrite the cause. */
const CAUSE_SETTLES_MS = 15_000;
const UNASKED_BLOCK_ENDS_MS = 3600_000;

const ENDINGS = {
  ...POLICY_ENDINGS,
  approval: { phase: "Deleted", kind: "deleted", text: "Deleted, as approved" },
  keep: { phase: "Kept", kind: "kept", text: "Fleet has let go, and the workload stays" },
  routine: { phase: "Passed", kind: "passed", text: "It deletes nothing, so it needed no decision" },
  none: { phase: "Lost", kind: "deleted", text: "Deleted with no decision, while the gate was lifted or bypassed" },
} as const;

async function closeIfGone({ client, holds, log }: GateContext, hold: Hold, records: Records) {
  const { target } = hold.spec;
  const live = await client.find(target, target);
  if (live?.metadata.uid === target.uid && (isForDeployment(hold) || !isTerminating(live))) return;
  const above = clearedAbove(records, target.uid, Date.now());
  // The watch may not have the clearance yet, so the stored hold says how it ends.
  const closed = await holds.change(hold, (status) => {
    const { phase, kind, text } = ENDINGS[(status.clearance ?? above)?.kind ?? "none"];
    return withEvent({ ...status, phase, message: undefined }, { at: nowText(), kind, text });
  });
  if (closed) log(`${target.kind} ${target.name}: ${closed.status.events.at(-1)?.text}`);
}

async function withdraw(context: GateContext, hold: Hold, text: string) {
  const { source, holds, log } = context;
  if (!(await expireClearance(context, hold))) return;
  if (hold.status.clearance) await takeBackPasses(source, hold);
  const changes = { phase: "Withdrawn", clearance: undefined, keep: undefined, message: undefined } as const;
  if (await holds.move(hold, changes, { kind: "withdrawn", text }))
    log(`${hold.spec.target.kind} ${hold.spec.target.name}: withdrawn. ${text}`);
}

/** Silence never ends a hold: the Bundle must have come back, or Fleet must have written the deployment again. */
async function isWantedAgain({ client, source }: GateContext, { status }: Hold, deployment: BundleDeployment) {
  if (!status.seenUntargeted && !status.paused) return false;
  if (
    !status.seenUntargeted &&
    (await client.get(BUNDLE_DEPLOYMENTS, deployment.metadata)).metadata.labels?.[HELD_LABEL]
  )
    return false;
  return isTargetedNow(client, source.fleet(), deployment);
}

/** Left running, a held deployment can redeploy its old chart over a successor. */
async function pause({ client }: GateContext, { metadata }: BundleDeployment) {
  const { uid, resourceVersion } = metadata;
  await client.patch(BUNDLE_DEPLOYMENTS, metadata, {
    metadata: { uid, resourceVersion, labels: { [HELD_LABEL]: "true" } },
    spec: { paused: true },
  });
}

async function tendDeployment(context: GateContext, hold: Hold, deployment: BundleDeployment) {
  const fleet = context.source.fleet();
  const { status } = hold;
  const targeted = isTargeted(fleet, deployment);
  if (targeted && (await isWantedAgain(context, hold, deployment))) {
    // First, so that a crash between the two cannot leave the deployment paused with no hold.
    await wakeBundle(context, fleet.bundleOf(deployment));
    return withdraw(context, hold, "Its bundle targets the cluster again");
  }

  const mustPause = status.phase === "Held" && !(deployment.spec?.paused && deployment.metadata.labels?.[HELD_LABEL]);
  if (mustPause) await pause(context, deployment);
  const isSettled =
    status.cause && status.cause.code !== STILL_TARGETED && Date.now() - Date.parse(status.heldAt) > CAUSE_SETTLES_MS;
  const cause = isSettled || (targeted && status.seenUntargeted) ? undefined : currentCause(fleet, hold, deployment);
  const hasNewCause = cause && cause.text !== status.cause?.text;
  if (status.paused && (targeted || status.seenUntargeted) && !hasNewCause) return;

  if (targeted && !status.paused) await wakeBundle(context, fleet.bundleOf(deployment));
  await context.holds.change(hold, (current) => ({
    ...(hasNewCause ? withCause(current, cause) : current),
    paused: true,
    seenUntargeted: current.seenUntargeted || !targeted,
  }));
}

/** The quick steps of a hold, which read no downstream cluster and so are never kept waiting by one. */
export async function tend(context: GateContext, hold: Hold, records: Records) {
  const fleet = context.source.fleet();
  const object = heldObject(fleet, hold);
  if (!object || (isTerminating(object) && !isForDeployment(hold))) return closeIfGone(context, hold, records);
  if (isForDeployment(hold)) return isTerminating(object) ? undefined : tendDeployment(context, hold, object);

  if (object.kind === CRDS.kind) await closeIfGone(context, hold, records);
  if (!hold.status.cause)
    await context.holds.change(hold, (status) => withCause(status, currentCause(fleet, hold, object)));
  const { clearance } = hold.status;
  if (clearance?.kind === "observed" && !isLive(clearance, Date.now()))
    return withdraw(context, hold, "It would have been held, and nobody has asked again");
  const isBlocked = standingDecision(hold, records, Date.now())?.spec.verdict === "block";
  if (isBlocked && Date.now() - Date.parse(hold.status.askedAt) > UNASKED_BLOCK_ENDS_MS) {
    await withdraw(context, hold, "It was blocked, and nobody has asked again");
  }
}
