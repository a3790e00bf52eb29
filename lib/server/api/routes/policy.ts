import { z } from "zod";
import { present, unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { policiesIn, recordsIn } from "@/lib/cluster/gate-records";
import type { Source } from "@/lib/cluster/source";
import { isOnTrial } from "@/lib/cluster/trial";
import { releaseOf } from "@/lib/fleet/release-name";
import { EVERY_WORKSPACE, workspaceOf, workspacesIn } from "@/lib/fleet/workspaces";
import { isForDeployment } from "@/lib/holds/lookups";
import type { Hold } from "@/lib/holds/records";
import { addressText } from "@/lib/kube/object";
import { labelsThatCount } from "@/lib/policy/cluster-labels";
import { termsIn } from "@/lib/policy/policies";
import { GATE_POLICIES, type GatePolicy, POLICY_NAME } from "@/lib/policy/records";
import { termsOf } from "@/lib/policy/terms";
import { policyIn, textOf } from "@/lib/policy/text";
import type { Visitor } from "@/lib/policy/visitor";
import type { DashboardSetup } from "@/lib/server/dashboard/dashboard";
import { effectOf } from "@/lib/server/dashboard/policy/effect";
import { exposedIn } from "@/lib/server/dashboard/policy/readings";
import { changeFields, deletionFields } from "@/lib/server/dashboard/policy/requests";
import { deletePolicy, savePolicy, whyOnlyInGit } from "@/lib/server/dashboard/policy/save";
import { HttpError } from "@/lib/server/http-error";
import type {
  GatePolicyChange,
  GatePolicyDeletion,
  PolicyDraft,
  PolicyEffect,
  WorkspacePolicies,
  WorkspacePolicy,
} from "@/lib/server/views/policy";
import { policyEffectSchema, workspacePoliciesSchema, workspacePolicySchema } from "../../views/policy";
import { type Route, route } from "../route";

const ON_TRIAL = "The gate is on trial. Until that ends, this policy only decides what would have been held.";
const LONGEST_TEXT = 32_000;

const draft = z.object({
  workspace: z.string().max(63).describe("The namespace of a Fleet workspace"),
  text: z
    .string()
    .max(LONGEST_TEXT, `A policy can have at most ${LONGEST_TEXT} characters`)
    .describe("One GatePolicy, as YAML or JSON"),
}) satisfies z.ZodType<PolicyDraft>;

const change = draft.extend(changeFields) satisfies z.ZodType<GatePolicyChange>;
const deletion = draft.pick({ workspace: true }).extend(deletionFields) satisfies z.ZodType<GatePolicyDeletion>;

const workspacesOf = (source: Source, visitor: Visitor) =>
  unique([
    ...workspacesIn(source.fleet()),
    ...present(source.all(GATE_POLICIES).map(({ metadata }) => metadata.namespace)),
  ])
    .filter((workspace) => visitor.may("view", workspace))
    .sort();

const storedIn = (source: Source, workspace: string) =>
  source.all(GATE_POLICIES).find(({ metadata }) => metadata.namespace === workspace);

function whyReadOnly({ source, live }: DashboardSetup, visitor: Visitor, workspace: string) {
  if (!live) return "A snapshot is read-only.";
  if (!visitor.may("change-policy", workspace)) return `You may not change the policy of ${workspace}.`;
  return whyOnlyInGit(storedIn(source, workspace));
}

function clientToChange(setup: DashboardSetup, visitor: Visitor, workspace: string) {
  const readOnly = whyReadOnly(setup, visitor, workspace);
  if (readOnly || !setup.live) throw new HttpError(visitor.may("change-policy", workspace) ? 409 : 403, readOnly ?? "");
  return setup.live.source.client;
}

function viewOf(setup: DashboardSetup, visitor: Visitor, workspace: string, stored?: GatePolicy): WorkspacePolicy {
  const policies = policiesIn(setup.source);
  const { observeOnly, problem } = stored && !policies.otherwise.problem ? termsOf(stored) : policies.otherwise;
  return {
    workspace,
    text: textOf(workspace, stored),
    revision: stored?.metadata.resourceVersion,
    observeOnly: observeOnly || isOnTrial(setup.source),
    problem,
    readOnly: whyReadOnly(setup, visitor, workspace),
  };
}

/** A workspace that the visitor may not see is answered like one that does not exist. */
function requireWorkspace(source: Source, visitor: Visitor, workspace: string) {
  if (!workspacesOf(source, visitor).includes(workspace)) throw new HttpError(404, "There is no such workspace.");
}

function draftIn(source: Source, visitor: Visitor, { workspace, text }: PolicyDraft) {
  requireWorkspace(source, visitor, workspace);
  try {
    return policyIn(text, workspace);
  } catch (error) {
    throw error instanceof InputError ? new HttpError(400, error.message) : error;
  }
}

async function effectIn(
  source: Source,
  visitor: Visitor,
  workspace: string,
  policy: GatePolicy,
): Promise<PolicyEffect> {
  const [fleet, records] = [source.fleet(), recordsIn(source)];
  const isHere = (cluster: string) => workspaceOf(cluster) === workspace;
  const clusters = fleet.clusterIds().filter(isHere);
  const releases = unique(clusters.flatMap((id) => fleet.deploymentsOn(id)).map((one) => addressText(releaseOf(one))));
  // Any other hold may reach into further workspaces.
  const isShown = (hold: Hold) =>
    hold.status.plans?.clusters.some(isHere) && (isForDeployment(hold) || visitor.may("view", EVERY_WORKSPACE));
  const holds = [...records.holds, ...records.upgrades].filter(isShown);
  const terms = termsOf(policy);
  const labelsOf = (cluster: string) => labelsThatCount(fleet, cluster, Date.now()).slice(0, 1);
  const effect = effectOf(
    terms,
    { terms: termsIn(records.policies, workspace), clusters, releases, holds, labelsOf },
    records,
  );
  return {
    ...effect,
    warnings: isOnTrial(source) ? [ON_TRIAL, ...effect.warnings] : effect.warnings,
    exposed: await exposedIn(source, terms, clusters),
  };
}

export const POLICY_ROUTES: Route[] = [
  route({
    method: "GET",
    path: "/policy",
    summary: "The gate's policy in each workspace",
    answers: workspacePoliciesSchema,
    answer: ({ whole: { setup }, visitor }): WorkspacePolicies => ({
      isOnTrial: isOnTrial(setup.source),
      policies: workspacesOf(setup.source, visitor).map((workspace) =>
        viewOf(setup, visitor, workspace, storedIn(setup.source, workspace)),
      ),
    }),
  }),
  route({
    method: "POST",
    path: "/policy/preview",
    summary: "Check a policy, and say what it means and what saving it would release",
    body: draft,
    answers: policyEffectSchema,
    answer: ({ whole: { setup }, visitor, body }) =>
      effectIn(setup.source, visitor, body.workspace, draftIn(setup.source, visitor, body)),
  }),
  route({
    method: "POST",
    path: "/policy",
    summary: "Save a workspace's policy",
    body: change,
    answers: workspacePolicySchema,
    async answer({ whole: { setup }, visitor, body }): Promise<WorkspacePolicy> {
      const { workspace, revision, reason } = body;
      const policy = draftIn(setup.source, visitor, body);
      const client = clientToChange(setup, visitor, workspace);
      const saved = await savePolicy(client, GATE_POLICIES, policy, { revision, reason, by: visitor.user });
      return viewOf(setup, visitor, workspace, saved);
    },
  }),
  route({
    method: "POST",
    path: "/policy/delete",
    summary: "Delete a workspace's policy, so that the defaults hold. Answers 409 when it has changed since `revision`",
    body: deletion,
    answers: z.object({ name: z.string() }),
    async answer({ whole: { setup }, visitor, body: { workspace, ...saving } }) {
      requireWorkspace(setup.source, visitor, workspace);
      const client = clientToChange(setup, visitor, workspace);
      const address = { namespace: workspace, name: POLICY_NAME };
      await deletePolicy(client, GATE_POLICIES, address, { ...saving, by: visitor.user });
      return { name: POLICY_NAME };
    },
  }),
];
