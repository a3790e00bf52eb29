import { z } from "zod";
import { carryOutRevert } from "@/lib/admission/revert";
import { present, unique } from "@/lib/base/collections";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { DriftAction } from "@/lib/drift/actions";
import { worstRisk } from "@/lib/plan/impact";
import type { Visitor } from "@/lib/policy/visitor";
import { HttpError } from "../../http-error";
import { MOST_REVERTED_CLUSTERS } from "../../views/constants";
import type { RevertItem, RevertPreview, RevertResult } from "../../views/revert";
import type { Dashboard } from "../dashboard";
import { planReverts } from "./revert-preview";
import { demandAllowed, driftActionRequest, recordDriftAction, recordedBefore, recordRevertOutcomes } from "./store";

const someClusters = <Item>(item: z.ZodType<Item>) =>
  z
    .array(item)
    .min(1, "Choose a cluster")
    .max(MOST_REVERTED_CLUSTERS, `One request can cover at most ${MOST_REVERTED_CLUSTERS} clusters. Send several`);
const cluster = z.string().max(400).describe("`NAMESPACE/NAME`");
const places = z
  .array(z.string().max(1_000))
  .min(1, "Choose what to revert")
  .max(500)
  .optional()
  .describe("Some of the preview's `places`. Without it, the whole object is reverted.");

export const revertPreviewRequest = z.object({ clusters: someClusters(cluster), places });

export const revertRequest = driftActionRequest.omit({ clusters: true }).extend({
  items: someClusters(z.object({ cluster, revision: z.string().max(100) })),
  places,
  confirm: z.array(z.string().max(400)).max(MOST_REVERTED_CLUSTERS).optional(),
  breakFreeze: z.boolean().optional(),
});
type RevertRequest = z.infer<typeof revertRequest>;

async function planned(
  { setup, drift }: Dashboard,
  visitor: Visitor,
  id: string,
  asked: z.infer<typeof revertPreviewRequest>,
) {
  const group = await drift.group(id);
  demandAllowed(setup, visitor, "revert", asked.clusters);
  return { found: group[0], reverts: await planReverts(setup.live?.source as LiveSource, visitor, group, asked) };
}

export async function previewRevert(...given: Parameters<typeof planned>): Promise<RevertPreview> {
  const { reverts } = await planned(...given);
  return { places: unique(reverts.flatMap((one) => one.places)), items: reverts.map(({ item }) => item) };
}

function objectionTo(item: RevertItem, { items, confirm = [], breakFreeze }: RevertRequest, user: string) {
  const { refusal, revision, confirmName, freeze, approvals } = item;
  if (refusal) return refusal;
  if (items.some((shown) => shown.cluster === item.cluster && shown.revision !== revision))
    return "The object or its plan has changed since it was shown. Review it again.";
  if (confirmName && !confirm.includes(confirmName))
    return `This destroys data. Confirm it with the name ${confirmName}.`;
  if (freeze && !breakFreeze) return `${freeze}. Say that this revert is to break it.`;
  return approvals?.given.join() === user ? "You have approved this. It needs a second person." : undefined;
}

const AWAITED = { result: "awaits-approval", message: "Your approval is recorded. It needs a second person." } as const;
const NOT_SEEN = { result: "not-seen", message: "Holdfast has not seen how this ended." } as const;

const resultOf = ({ metadata, spec, status }: DriftAction): RevertResult => ({
  name: metadata.name,
  outcomes: spec.clusters.map((cluster) => {
    const { result, message } = status.outcomes?.[cluster] ?? (spec.awaitsApproval ? AWAITED : NOT_SEEN);
    return { cluster, result, message };
  }),
});

/** Checks every cluster before it records or writes anything. Each is then written by itself, so one can fail alone. */
export async function revert(dashboard: Dashboard, visitor: Visitor, id: string, request: RevertRequest) {
  const { setup } = dashboard;
  const { reason, requestId } = request;
  const earlier = await recordedBefore(setup, visitor, requestId);
  if (earlier && (earlier.spec.action !== "revert" || earlier.spec.row !== id))
    throw new HttpError(409, "This requestId was used for another action. Nothing was done.");
  if (earlier) return resultOf(earlier);

  const clusters = unique(request.items.map((item) => item.cluster));
  const { found, reverts } = await planned(dashboard, visitor, id, { clusters, places: request.places });
  const items = reverts.map(({ item }) => item);
  for (const item of items) {
    const objection = objectionTo(item, request, visitor.user);
    if (objection) throw new HttpError(409, `On ${item.cluster}: ${objection} Nothing was reverted.`);
  }
  const orders = present(reverts.map(({ order }) => order));
  const plans = orders.map(({ plan }) => plan);
  const awaitsApproval = items.some(({ approvals }) => approvals && !approvals.given.length);
  const { record, isRepeat } = await recordDriftAction(setup, visitor, {
    action: "revert",
    reason,
    requestId,
    row: id,
    bundle: found.bundle,
    object: found.finding.ref,
    clusters,
    changes: unique(items.flatMap(({ changes }) => changes)),
    fingerprints: items.map(({ revision = "" }) => revision),
    risk: worstRisk(plans),
    plans,
    awaitsApproval: awaitsApproval || undefined,
    brokeFreeze: (!awaitsApproval && items.find(({ freeze }) => freeze)?.freeze) || undefined,
  });
  if (isRepeat || awaitsApproval) return resultOf(record);

  const outcomes = await Promise.all(
    orders.map(async (order) => ({
      cluster: order.target.cluster,
      ...(await carryOutRevert({ ...order, id: record.metadata.name, by: visitor.user, reason })),
    })),
  );
  // What was done is worth telling even if the record cannot take it. The audit log then says that it saw no outcome.
  await recordRevertOutcomes(setup, record, outcomes).catch(() => {});
  return { name: record.metadata.name, outcomes };
}
