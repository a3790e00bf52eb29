import pLimit from "p-limit";
import type { RevertOrder } from "@/lib/admission/revert";
import type { Found } from "@/lib/analysis/drift-scan/found";
import { maskedFailure, planRevert } from "@/lib/analysis/revert/plan";
import { type RevertStep, revertiblePlaces, revertStepOf } from "@/lib/analysis/revert/step";
import { type RevertTarget, readRevertTarget } from "@/lib/analysis/revert/target";
import { unique } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import { recordsIn } from "@/lib/cluster/gate-records";
import type { LiveSource } from "@/lib/cluster/live-source";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { hasExpired } from "@/lib/holds/decisions";
import { freezesInForce, freezeText, isReachedBy } from "@/lib/holds/freezes";
import { digest, shownFingerprint } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { recoveryDaysFor, termsForDays, withRecoveryTerms } from "@/lib/policy/recovery";
import { approvalMinutes, approversFor, rulingOf } from "@/lib/policy/ruling";
import type { Visitor } from "@/lib/policy/visitor";
import type { RevertItem } from "../../views/revert";
import { workspacesOfPlan } from "../concerns";
import { unusedApprovals } from "./revert-approvals";

/** Plans a revert on each cluster, and says what the policy asks of it. */

const PARALLEL_CLUSTERS = 8;

type Order = Pick<RevertOrder, "target" | "step" | "plan">;

export interface PlannedRevert {
  item: RevertItem;
  places: string[];
  /** Absent when it is refused. Not masked. */
  order?: Order;
}

/**
 * It must come out the same on every replica, and must not help to guess a secret, so it has no value in it. Kubernetes
 * counts the edits of most kinds in `generation`, which unlike `resourceVersion` stays when only the status changes.
 */
function revisionOf({ record, cluster }: RevertTarget, { how, live, changes }: RevertStep, plan: Plan) {
  const { uid, generation, resourceVersion, managedFields = [] } = live?.metadata ?? {};
  const edits = managedFields.filter(({ subresource }) => subresource !== "status").map(({ time }) => time);
  const object = [plan.cause.key, uid, generation ?? resourceVersion, edits];
  return digest([cluster, object, record.version, how, changes, plan.risk, shownFingerprint([plan])]);
}

function approversOf(source: LiveSource, revision: string, minutes: number) {
  const approvals = unusedApprovals(source.all(DRIFT_ACTIONS)).flatMap((one) =>
    one.revision === revision ? one.record : [],
  );
  return unique(approvals.filter(({ spec }) => !hasExpired(spec.at, minutes, Date.now())).map(({ spec }) => spec.by));
}

function underPolicy(source: LiveSource, visitor: Visitor, { target, step, plan: planned }: Order) {
  const records = recordsIn(source);
  const { policies } = records;
  const plan = withRecoveryTerms(planned, termsForDays(recoveryDaysFor(policies, planned)));
  const change = { plans: [plan] };
  const workspaces = workspacesOfPlan(source.fleet(), plan);
  if (!workspaces.every((workspace) => visitor.may("revert-drift", workspace)))
    throw new InputError("It also concerns a workspace in which you may not revert drift.");
  // A policy that waives a risk, or only observes, says what Fleet may do unasked. Here a person asks.
  const needsDecision = plan.risk !== "routine" || !rulingOf(policies, change).passes;
  const mayDecide = workspaces.every((workspace) => visitor.may("decide", workspace));
  const freeze = freezesInForce(records, Date.now()).find((it) => isReachedBy(it, { releases: [plan] }, records));
  const revision = revisionOf(target, step, plan);
  const needed = approversFor(policies, change);
  const minutes = approvalMinutes(policies, change, "deletion");
  const barred =
    (needsDecision && !mayDecide && "This revert needs approval, and you lack the permission to decide.") ||
    (freeze && !visitor.may("break-freeze", freeze.workspace) && `${freezeText(freeze)}, and you may not break it.`);
  const item: RevertItem = {
    cluster: target.cluster,
    ...(barred ? { refusal: barred } : { revision }),
    how: step.how,
    changes: step.changes,
    plan,
    confirmName: plan.risk === "data-loss" ? target.inspected.ref.name : undefined,
    freeze: freeze && freezeText(freeze),
    approvals: needed > 1 ? { needed, given: approversOf(source, revision, minutes) } : undefined,
  };
  return { item, order: barred ? undefined : { target, step, plan } };
}

const refused = (cluster: string, refusal: string, places: string[] = []): PlannedRevert => ({
  item: { cluster, refusal, changes: [] },
  places,
});

async function planOn(source: LiveSource, visitor: Visitor, found: Found, wanted: string[] | undefined) {
  const { cluster, check, finding } = found;
  const target = await readRevertTarget(source, check.deployment, finding.ref).catch(messageOf);
  if (typeof target === "string") return refused(cluster, target);
  const places = unique(revertiblePlaces(target).places.map(({ place }) => place));
  try {
    const step = await revertStepOf(target, wanted);
    return { ...underPolicy(source, visitor, { target, step, plan: await planRevert(source, target, step) }), places };
  } catch (error) {
    return refused(cluster, maskedFailure(error, target), places);
  }
}

/** `group` is a row's drift on each of its clusters. It changes nothing, and never rejects. */
export function planReverts(
  source: LiveSource,
  visitor: Visitor,
  group: Found[],
  { clusters, places }: { clusters: string[]; places?: string[] },
): Promise<PlannedRevert[]> {
  const limit = pLimit(PARALLEL_CLUSTERS);
  return Promise.all(
    unique(clusters).map((cluster) => {
      const found = group.find((one) => one.cluster === cluster);
      return found
        ? limit(() => planOn(source, visitor, found, places))
        : refused(cluster, "This drift is no longer there, or has changed.");
    }),
  );
}
