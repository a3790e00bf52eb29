import { randomUUID } from "node:crypto";
import { z } from "zod";
import { someOf, unique } from "@/lib/base/collections";
import { nowText } from "@/lib/base/time";
import { isRegistered } from "@/lib/cluster/gate-records";
import {
  DRIFT_ACTIONS,
  type DriftAction,
  type DriftActionName,
  type DriftActionSpec,
  type RevertOutcome,
} from "@/lib/drift/actions";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { PLAN_SETS, planSet } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus, ignoring } from "@/lib/kube/errors";
import { refKey } from "@/lib/kube/object-keys";
import { MASKS } from "@/lib/masking/mask";
import { maskedShapes } from "@/lib/masking/text";
import { digest, fingerprint } from "@/lib/plan/coverage";
import { worstRisk } from "@/lib/plan/impact";
import type { Plan } from "@/lib/plan/types";
import type { Permission, Visitor } from "@/lib/policy/visitor";
import { SHOWN } from "@/lib/reporting/audit/records";
import { HttpError, READ_ONLY } from "../../http-error";
import { LONGEST_REASON } from "../../views/constants";
import type { ActionAccess, DriftDetail } from "../../views/drift";
import type { DashboardSetup } from "../dashboard";

/** Who may act on drift, and the record that each action writes before it acts. */

/** With more, a record with its outcomes would be too large to store. */
const MOST_CLUSTERS = 2_500;
const MOST_CHANGES = 50;
const LONGEST_SENTENCE = 300;

const NEEDS: Record<DriftActionName, { permission: Permission; to: string }> = {
  revert: { permission: "revert-drift", to: "revert drift" },
  accept: { permission: "accept-drift", to: "accept drift" },
  "end-acceptance": { permission: "accept-drift", to: "accept drift" },
  "take-into-git": { permission: "take-into-git", to: "take drift into git" },
};

/** What the body of each action's request has. */
export const driftActionRequest = z.object({
  reason: z
    .string()
    .trim()
    .min(1, "Give a reason")
    .max(LONGEST_REASON, `A reason can have at most ${LONGEST_REASON} characters`),
  clusters: z
    .array(z.string().max(400))
    .min(1, "Choose a cluster")
    .max(MOST_CLUSTERS, `One action can cover at most ${MOST_CLUSTERS} clusters`)
    .describe("Each as `NAMESPACE/NAME`."),
  requestId: z.string().max(100).optional().describe("A request that is sent again with the same ID acts only once."),
});

export function whyUnrecordable({ live, isReadOnly, source }: DashboardSetup): string | undefined {
  if (!live) return "This is a snapshot, so nothing can be changed or recorded.";
  if (isReadOnly) return READ_ONLY;
  if (source.sync().state !== "live") return "The management cluster cannot be read, so nothing can be recorded.";
  if (!isRegistered(source))
    return "The gate is not installed, so there is no audit log to record this in. Install it with holdfast gate install.";
  const problem = source.problemWith(DRIFT_ACTIONS);
  return problem && `Holdfast cannot read its records of actions on drift. ${problem}`;
}

const forbiddenOf = ({ may }: Visitor, action: DriftActionName, clusters: string[]) =>
  clusters.filter((cluster) => !may(NEEDS[action].permission, workspaceOf(cluster)));

/** Why the visitor may not do this on all of these clusters, if so. */
export function whyForbidden(visitor: Visitor, action: DriftActionName, clusters: string[]): string | undefined {
  const workspaces = unique(forbiddenOf(visitor, action, clusters).map(workspaceOf));
  return workspaces.length
    ? `You lack the permission to ${NEEDS[action].to} in ${someOf(workspaces)}. An admin can bind the role holdfast-drift-manager.`
    : undefined;
}

/** For a row's page. */
export function accessTo(setup: DashboardSetup, visitor: Visitor, clusters: string[]): DriftDetail["actions"] {
  const unrecordable = whyUnrecordable(setup);
  const access = (action: DriftActionName): ActionAccess => {
    const forbidden = forbiddenOf(visitor, action, clusters);
    const lacking = forbidden.length === clusters.length ? whyForbidden(visitor, action, clusters) : undefined;
    return { unavailable: unrecordable ?? lacking, forbidden };
  };
  return { revert: access("revert"), accept: access("accept"), takeIntoGit: access("take-into-git"), unrecordable };
}

/** Throws the refusal, if there is one. Gives the management cluster's client. */
export function demandAllowed(setup: DashboardSetup, visitor: Visitor, action: DriftActionName, clusters: string[]) {
  const unrecordable = whyUnrecordable(setup);
  if (unrecordable || !setup.live) throw new HttpError(setup.isReadOnly ? 403 : 409, unrecordable ?? "");
  const forbidden = whyForbidden(visitor, action, clusters);
  if (forbidden) throw new HttpError(403, forbidden);
  return setup.live.source.client;
}

/** A mask is keyed for one process, so stored text says only that there was one. */
export function storedSentence(text: string) {
  const masked = maskedShapes(text).replace(MASKS, "[masked]");
  return masked.length > LONGEST_SENTENCE ? `${masked.slice(0, LONGEST_SENTENCE)}…` : masked;
}

export const storedSentences = (all: string[], most = MOST_CHANGES) => [
  ...all.slice(0, most).map(storedSentence),
  ...(all.length > most ? [`and ${all.length - most} more`] : []),
];

const nameOf = (by: string, requestId: string) => `drift-${digest([by, requestId], 20)}`;

/** Ask this first: once a request has acted, its drift is gone, and its repeat would read as a refusal. */
export async function recordedBefore({ live }: DashboardSetup, { user }: Visitor, requestId: string | undefined) {
  return requestId ? live?.source.client.find(DRIFT_ACTIONS, { name: nameOf(user, requestId) }) : undefined;
}

async function storePlans(client: KubeClient, plans: Plan[]) {
  const name = SHOWN + digest(plans);
  const set = planSet({ name }, fingerprint(plans), plans);
  if (!set) throw new HttpError(413, "These plans are too large to record. Choose fewer clusters at a time.");
  await client.create(PLAN_SETS, set).catch(ignoring(409));
  return name;
}

export type NewDriftAction = Omit<DriftActionSpec, "by" | "at" | "planSet"> & { plans?: Plan[] };

/**
 * Checks the visitor's permission, and stores the record. It throws an HttpError where it may not or cannot. With
 * `isRepeat`, this request was recorded before, and must not act again.
 */
export async function recordDriftAction(
  setup: DashboardSetup,
  visitor: Visitor,
  { plans, ...given }: NewDriftAction,
): Promise<{ record: DriftAction; isRepeat: boolean }> {
  const client = demandAllowed(setup, visitor, given.action, given.clusters);
  const { apiVersion, kind, namespace, name } = given.object;
  const spec: DriftActionSpec = {
    ...given,
    by: visitor.user,
    at: nowText(),
    object: { apiVersion, kind, namespace, name },
    changes: storedSentences(given.changes),
    ...(plans?.length && { risk: given.risk ?? worstRisk(plans), planSet: await storePlans(client, plans) }),
  };
  const metadata = { name: nameOf(visitor.user, given.requestId || randomUUID()) };
  const type = { apiVersion: DRIFT_ACTIONS.apiVersion, kind: DRIFT_ACTIONS.kind };
  try {
    return { record: await client.create(DRIFT_ACTIONS, { ...type, metadata, spec, status: {} }), isRepeat: false };
  } catch (error) {
    if (hasStatus(error, 404))
      throw new HttpError(
        409,
        "The gate was installed by an older Holdfast, so this cannot be recorded. Install it again.",
      );
    if (!hasStatus(error, 409)) throw error;
  }
  const record = await client.get(DRIFT_ACTIONS, metadata);
  const subjectOf = ({ action, bundle, object, row }: DriftActionSpec) => [action, bundle, refKey(object), row].join();
  if (subjectOf(record.spec) !== subjectOf(spec))
    throw new HttpError(409, "This requestId was used for another action. Nothing was done.");
  return { record, isRepeat: true };
}

/** Adds to the outcomes that a revert's record has, so a long revert can call it as it goes. Gives the whole record. */
export async function recordRevertOutcomes(
  { live }: DashboardSetup,
  record: DriftAction,
  seen: ({ cluster: string } & Omit<RevertOutcome, "at">)[],
): Promise<DriftAction> {
  if (!live || !seen.length) return record;
  const at = nowText();
  const outcomes = Object.fromEntries(
    seen.map(({ cluster, result, message }) => [cluster, { result, message: storedSentence(message), at }]),
  );
  return live.source.client.patch(DRIFT_ACTIONS, record.metadata, { status: { outcomes } });
}
