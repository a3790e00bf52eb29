import { contentDigest } from "@/lib/analysis/review/content";
import { momentIn } from "@/lib/cluster/gate-records";
import { BUNDLES, LABEL } from "@/lib/fleet/types";
import { type Candidate, candidatesFor } from "@/lib/holds/approvals-ahead";
import type { Planned } from "@/lib/holds/facts";
import type { Hold } from "@/lib/holds/records";
import { rolloutOfHold } from "@/lib/holds/wave-order";
import { KubeError } from "@/lib/kube/errors";
import { growth } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import type { GateContext } from "./context";
import { hasAllDecisions } from "./fresh";
import { shownPlans } from "./planned";
import { brokenPromise } from "./points";

/** Finds the approval ahead that is for a hold's very content. */

const candidatesNow = ({ source }: GateContext, hold: Hold) => candidatesFor(hold, momentIn(source));

/** Changes when a hold may have come to match one. The git job writes the Bundles of one commit one after the other. */
export const aheadInputsOf = (context: GateContext, hold: Hold) =>
  candidatesNow(context, hold).map(({ ahead, approvals, block }) => [
    [block, ...approvals].map((decision) => decision?.spec.sequence),
    Object.keys(ahead.contents ?? {}).map((id) => {
      const { generation, labels } = context.source.fleet().find(BUNDLES, id)?.metadata ?? {};
      return [generation, labels?.[LABEL.commit]];
    }),
  ]);

async function hasContents({ source }: GateContext, { contents = {}, cluster }: Candidate["ahead"]) {
  const fleet = source.fleet();
  for (const [bundle, digest] of Object.entries(contents))
    if ((await contentDigest(source, fleet, bundle, cluster).catch(() => undefined)) !== digest) return false;
  return true;
}

/** The plans may yet become those that were shown, so to have outgrown them ends nothing. */
async function compared(context: GateContext, { id, ahead, approvals }: Candidate, plans: Plan[]) {
  const [newest] = approvals;
  if (!newest) return undefined;
  const { by, reason, review, sequence } = newest.spec;
  const where = review ? `in ${review}` : "before Fleet offered it";
  const found = { item: id, review, decision: sequence, since: approvals.at(-1)?.spec.sequence };
  const unmatched = (why: string) => ({
    ...found,
    isOutgrown: true,
    text: `What ${by} approved ${where} does not cover this: ${why}.`,
  });
  if (!(await hasContents(context, ahead))) return unmatched("the bundle's content is not the one that was reviewed");
  const shown = await shownPlans(context, id, newest);
  if (!shown) return unmatched("the plan that was approved is no longer stored");
  const hasRoute = (cluster: string) => context.source.cluster(cluster).route !== "none";
  const outgrown = growth(shown, plans, hasRoute) ?? brokenPromise(shown, plans);
  return outgrown
    ? unmatched(outgrown)
    : { ...found, text: `It is the change that ${by} approved ${where}: ${reason}` };
}

/** Only with waves can a version be decided on that Fleet has staged and not offered. */
function mayBeBlockedAhead(context: GateContext, hold: Hold) {
  const moment = momentIn(context.source);
  const rollout = hold.status.upgrade && rolloutOfHold(hold, moment);
  const isKeptBack = rollout && moment.fleet.find(BUNDLES, rollout.bundle)?.spec?.rolloutStrategy;
  return Boolean(isKeptBack) || candidatesNow(context, hold).some(({ block }) => block);
}

/** With `isUnsettled`, a Bundle's values may be behind, and it is worth asking again. */
export async function decisionAhead(
  context: GateContext,
  hold: Hold,
  { plans, needsApproval }: { plans: Plan[]; needsApproval: boolean },
): Promise<{ ahead?: Planned["ahead"]; isUnsettled?: boolean }> {
  if (!mayBeBlockedAhead(context, hold) && !(needsApproval && candidatesNow(context, hold).length)) return {};
  // A block or a withdrawal is brought to the holds that exist. One that was made later must have seen it.
  if (!(await hasAllDecisions(context))) throw new KubeError(409, "The watch of the decisions is behind");
  const candidates = candidatesNow(context, hold);
  const blocked = candidates.find(({ block }) => block);
  if (blocked?.block) {
    const { by, reason, sequence: decision } = blocked.block.spec;
    const text = `It is the change that ${by} blocked before Fleet offered it: ${reason}`;
    return { ahead: { item: blocked.id, decision, since: decision, text, isBlock: true } };
  }
  const all = needsApproval ? await Promise.all(candidates.map((one) => compared(context, one, plans))) : [];
  const matched = all.find((one) => one && !("isOutgrown" in one));
  return { ahead: matched ?? all[0], isUnsettled: all.length > 0 && !matched };
}
