import { present } from "@/lib/collections";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { Grounds, Hold } from "@/lib/holds/records";
import { hasStatus, ignoring } from "@/lib/kube/errors";
import type { Scope } from "@/lib/plan/scope";
import type { Plan } from "@/lib/plan/types";
import { clearUnlessOverruled, expireClearance, reopenToDecisions, storeClearance } from "./clearance";
import type { GateContext } from "./context";
import { isTargetedNow } from "./fresh";
import { isForDeployment } from "./holds";
import { takeBackPasses } from "./passes";

/** Long enough for one DELETE. A gate that dies before it plans again when it returns. */
const OWN_CLEARANCE_MS = 30_000;
/** Long enough for Fleet to work its way down from a Cluster or a GitRepo. */
const COVERING_CLEARANCE_MS = 10 * 60_000;

/** Ends a decision that can no longer be carried out. The hold stays. */
export async function lapse(context: GateContext, hold: Hold, sequence: number, text: string) {
  const { source, holds, log } = context;
  if (!(await expireClearance(context, hold))) return;
  await takeBackPasses(source, hold);
  const ended = { clearance: undefined, keep: undefined, doubtedSince: undefined };
  const changes = { ...ended, phase: "Held", lapsed: sequence, message: text } as const;
  if (await holds.move(hold, changes, { kind: "lapsed", text })) log(`${hold.spec.target.name}: ${text}`);
}

/** The deployment as it is now, unless it has been deployed again since it was planned, or is targeted. */
async function unwantedAsPlanned({ client, source }: GateContext, planned: BundleDeployment) {
  const live = await client.find(BUNDLE_DEPLOYMENTS, planned.metadata);
  const gist = ({ metadata, spec, status }: BundleDeployment) =>
    [metadata.uid, spec?.deploymentID, status?.release].join();
  return live && gist(live) === gist(planned) && !(await isTargetedNow(client, source.fleet(), live))
    ? live
    : undefined;
}

/** Lets this one object's DELETE through the webhook, and sends it. Says whether it did. */
export async function clearAndDelete(
  context: GateContext,
  hold: Hold,
  { scope, plans }: { scope: Scope; plans: Plan[] },
  grounds: Grounds,
) {
  const { target } = hold.spec;
  const deployment = isForDeployment(hold) ? await unwantedAsPlanned(context, scope.target) : undefined;
  if (isForDeployment(hold) && !deployment) return false;

  const covers = deployment
    ? undefined
    : present([...scope.objects, ...scope.deployments].map(({ metadata }) => metadata.uid));
  const until = new Date(Date.now() + (covers ? COVERING_CLEARANCE_MS : OWN_CLEARANCE_MS)).toISOString();
  const clearance = { ...grounds, until, covers: covers?.filter((uid) => uid !== target.uid) };
  const cleared = await (hold.status.keep ? storeClearance : clearUnlessOverruled)(context, hold, plans, clearance);
  if (!cleared) return false;
  // Nobody has agreed to this, so the request itself must go through, with its own options and its sender's rights.
  if (!deployment && grounds.kind === "observed") return true;
  const preconditions = { uid: target.uid, resourceVersion: deployment?.metadata.resourceVersion };
  try {
    await context.client.delete(target, target, { preconditions }).catch(ignoring(404));
    return true;
  } catch (error) {
    // With no answer, the DELETE may have worked.
    if (hasStatus(error, 0) || (await reopenToDecisions(context, cleared, plans))) throw error;
    return true;
  }
}
