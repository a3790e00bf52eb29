import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { decodeRecord } from "@/lib/helm/release";
import { scrubber, secretValuesOf } from "@/lib/helm/secret-values";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring, KubeError, messageOf } from "@/lib/kube/errors";
import type { Target } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { kindKey } from "@/lib/plan/cluster-index";
import { fingerprint } from "@/lib/plan/coverage";
import type { Plan } from "@/lib/plan/types";
import { findProgram } from "@/lib/render/programs";
import { nowText } from "@/lib/webhook/group";
import { approvalOf, type Grant } from "./approvals";
import { changeAttempt, withEvent } from "./attempts";
import { APPROVALS, type Attempt, type AttemptDecision, type AttemptStatus } from "./records";
import { uninstallingRecord } from "./releases";

const LONGEST_FAILURE = 500;

type Given = Pick<AttemptDecision, "verdict" | "by" | "reason">;

/** Changes with each decision and each lapse. */
export const standingOf = ({ events }: AttemptStatus) => Date.parse(events.at(-1)?.at ?? "");

const revoke = (client: KubeClient, name: string | undefined) =>
  name && client.delete(APPROVALS, { name }).catch(ignoring(404));

/** Ends an approval that could not be carried out, so that the attempt can be decided again. */
async function lapse(client: KubeClient, attempt: Attempt, approval: string | undefined, error: unknown) {
  const text = `The approval could not be carried out: ${messageOf(error).slice(0, LONGEST_FAILURE)}`;
  await changeAttempt(client, attempt, (status) =>
    status.decision?.approval === approval
      ? withEvent({ ...status, decision: undefined }, { kind: "lapsed", text })
      : undefined,
  );
  await revoke(client, approval);
}

/** The first of two approvals. It is no decision, so the guard goes on refusing. */
export interface FirstApproval extends Omit<AttemptDecision, "approval"> {
  /** Of the plans that were shown. */
  fingerprint: string;
}

export const firstApprovalOf = ({ status }: Attempt) => (status as { firstApproval?: FirstApproval }).firstApproval;

/** Fails with 409 when someone else decided first. */
async function store(
  client: KubeClient,
  seen: Attempt,
  { verdict, by, reason }: Given,
  changes: { decision: AttemptDecision | undefined; firstApproval: FirstApproval | undefined },
) {
  const event = { kind: verdict === "approve" ? "approved" : "blocked", by, text: reason } as const;
  const isStored = await changeAttempt(client, seen, (status) =>
    standingOf(status) === standingOf(seen.status) ? withEvent({ ...status, ...changes }, event) : undefined,
  );
  if (!isStored) throw new KubeError(409, "Someone else decided first, or it is no longer pending. Review it again.");
  await revoke(client, seen.status.decision?.approval);
}

export function approveFirst(client: KubeClient, attempt: Attempt, plans: Plan[], given: Given) {
  const firstApproval = { ...given, at: nowText(), fingerprint: fingerprint(plans) };
  return store(client, attempt, given, { decision: undefined, firstApproval });
}

/** Stores a decision on the attempt as it was seen. */
export async function decideAttempt(
  client: KubeClient,
  attempt: Attempt,
  plans: Plan[],
  { minutes, ...given }: Given & Grant,
) {
  const approval = given.verdict === "approve" ? approvalOf(plans, { ...given, minutes }, Date.now()) : undefined;
  const decision = { ...given, at: nowText(), approval: approval?.metadata.name };
  await store(client, attempt, given, { decision, firstApproval: undefined });
  if (approval)
    await client.create(APPROVALS, approval).catch(async (error) => {
      await lapse(client, attempt, decision.approval, error);
      throw error;
    });
  return decision;
}

async function helmUninstall(client: KubeClient, record: Target, release: string) {
  const helm = await findProgram("helm");
  const scrub = scrubber(secretValuesOf(decodeRecord(await client.get(SECRETS, record)), true), () => "[masked]");
  const folder = await mkdtemp(join(tmpdir(), "holdfast-"));
  try {
    const kubeconfig = join(folder, "kubeconfig");
    await writeFile(kubeconfig, client.kubeconfig(), { mode: 0o600 });
    // Helm's own variables could point it at another cluster.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("HELM_")));
    const args = ["uninstall", `--kubeconfig=${kubeconfig}`, `--namespace=${record.namespace}`, "--", release];
    await promisify(execFile)(helm, args, { env: env as NodeJS.ProcessEnv }).catch((error) => {
      // Before its own error, Helm may print the log of a hook.
      const [, ...errors] = String(error.stderr).split(/^Error: /m);
      throw new Error(scrub(errors.at(-1)?.trim() ?? `Helm failed with ${error.code ?? error.signal}`));
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The plan was made for the kind, and the path has the plural. Whoever wrote the attempt could have made them differ. */
async function deleteAsShown(client: KubeClient, target: Target) {
  const live = await client.find(target, target);
  if (live && kindKey(live) !== kindKey(target))
    throw new Error(`the attempt names a ${live.kind}, and not a ${target.kind}`);
  await client.delete(target, target, { preconditions: { uid: target.uid } }).catch(ignoring(404));
}

/** Repeats what was refused, as the one who approved it. The guard checks it against the approval like any request. */
export async function carryOut(client: KubeClient, attempt: Attempt, { approval }: AttemptDecision) {
  const { target, release } = attempt.spec;
  const { namespace = "", uid } = target;
  try {
    if (!release) await deleteAsShown(client, target);
    else if ((await uninstallingRecord(client, { namespace, name: release }))?.metadata.uid === uid)
      await helmUninstall(client, target, release);
    else throw new Error("the release is no longer being uninstalled");
  } catch (error) {
    await lapse(client, attempt, approval, error);
    throw error;
  }
}
