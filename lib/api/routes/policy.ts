import { z } from "zod";
import { EVERY_WORKSPACE, type Visitor, workspaceOf } from "@/lib/access/visitor";
import { present, unique } from "@/lib/collections";
import type { DashboardSetup } from "@/lib/dashboard/dashboard";
import { Refusal } from "@/lib/dashboard/refusal";
import { LONGEST_REASON } from "@/lib/dashboard/views";
import { releaseOf } from "@/lib/fleet/release-name";
import { workspacesIn } from "@/lib/fleet/workspaces";
import { isForDeployment } from "@/lib/gate/holds";
import { recordsIn } from "@/lib/gate/watched";
import { releaseOwning } from "@/lib/guard/releases";
import type { Hold } from "@/lib/holds/records";
import { InputError } from "@/lib/kube/errors";
import { addressText } from "@/lib/kube/object";
import { effectOf } from "@/lib/policy/effect";
import { policiesIn, termsIn } from "@/lib/policy/policies";
import { GATE_POLICIES, type GatePolicy } from "@/lib/policy/records";
import { savePolicy } from "@/lib/policy/save";
import { termsOf } from "@/lib/policy/terms";
import { policyIn, textOf } from "@/lib/policy/text";
import type { PolicyChange, PolicyDraft, PolicyEffect, WorkspacePolicies, WorkspacePolicy } from "@/lib/policy/views";
import type { Source } from "@/lib/store/source";
import { type Route, route } from "../route";

const LONGEST_TEXT = 32_000;

const draft = z.object({
  workspace: z.string().max(63).describe("The namespace of a Fleet workspace"),
  text: z
    .string()
    .max(LONGEST_TEXT, `A policy can have at most ${LONGEST_TEXT} characters`)
    .describe("One GatePolicy, as YAML or JSON"),
}) satisfies z.ZodType<PolicyDraft>;

const change = draft.extend({
  revision: z.string().max(100).optional().describe("Of the policy that was edited. Absent when there was none"),
  reason: z
    .string()
    .trim()
    .min(1, "A change needs a reason")
    .max(LONGEST_REASON, `A reason can have at most ${LONGEST_REASON} characters`)
    .describe("Why, for the audit"),
}) satisfies z.ZodType<PolicyChange>;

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
  const stored = storedIn(source, workspace);
  return (
    stored &&
    releaseOwning(stored) &&
    "A Helm release deploys this policy. Change it there, or the next deploy undoes this."
  );
}

function viewOf(setup: DashboardSetup, visitor: Visitor, workspace: string, stored?: GatePolicy): WorkspacePolicy {
  const policies = policiesIn(setup.source);
  const { observeOnly, problem } = stored && !policies.otherwise.problem ? termsOf(stored) : policies.otherwise;
  return {
    workspace,
    text: textOf(workspace, stored),
    revision: stored?.metadata.resourceVersion,
    observeOnly,
    problem,
    readOnly: whyReadOnly(setup, visitor, workspace),
  };
}

/** A workspace that the visitor may not see is answered like one that does not exist. */
function draftIn(source: Source, visitor: Visitor, { workspace, text }: PolicyDraft) {
  if (!workspacesOf(source, visitor).includes(workspace)) throw new Refusal(404, "There is no such workspace.");
  try {
    return policyIn(text, workspace);
  } catch (error) {
    throw error instanceof InputError ? new Refusal(400, error.message) : error;
  }
}

function effectIn(source: Source, visitor: Visitor, workspace: string, policy: GatePolicy): PolicyEffect {
  const [fleet, records] = [source.fleet(), recordsIn(source)];
  const isHere = (cluster: string) => workspaceOf(cluster) === workspace;
  const clusters = fleet.clusterIds().filter(isHere);
  const releases = unique(clusters.flatMap((id) => fleet.deploymentsOn(id)).map((one) => addressText(releaseOf(one))));
  // Any other hold may reach into further workspaces.
  const isShown = (hold: Hold) =>
    hold.status.plans?.clusters.some(isHere) && (isForDeployment(hold) || visitor.may("view", EVERY_WORKSPACE));
  const holds = [...records.holds, ...records.upgrades].filter(isShown);
  return effectOf(termsOf(policy), { terms: termsIn(records.policies, workspace), clusters, releases, holds }, records);
}

export const POLICY_ROUTES: Route[] = [
  route({
    method: "GET",
    path: "/policy",
    summary: "The gate's policy in each workspace",
    answers: "GatePolicies",
    answer: ({ whole: { setup }, visitor }): WorkspacePolicies => ({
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
    answers: "GatePolicyEffect",
    answer: ({ whole: { setup }, visitor, body }): PolicyEffect =>
      effectIn(setup.source, visitor, body.workspace, draftIn(setup.source, visitor, body)),
  }),
  route({
    method: "POST",
    path: "/policy",
    summary: "Save a workspace's policy",
    body: change,
    answers: "GatePolicy",
    async answer({ whole: { setup }, visitor, body }): Promise<WorkspacePolicy> {
      const { workspace, revision, reason } = body;
      const policy = draftIn(setup.source, visitor, body);
      const readOnly = whyReadOnly(setup, visitor, workspace);
      if (readOnly || !setup.live)
        throw new Refusal(visitor.may("change-policy", workspace) ? 409 : 403, readOnly ?? "");
      const saved = await savePolicy(setup.live.source.client, policy, { revision, reason, by: visitor.user });
      return viewOf(setup, visitor, workspace, saved);
    },
  }),
];
