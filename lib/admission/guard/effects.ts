import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { decodeRecord } from "@/lib/helm/release";
import { APPROVALS, type Attempt } from "@/lib/holds/guard-records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { Target } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { SECRETS } from "@/lib/kube/resources";
import { secretValuesOf } from "@/lib/masking/secret-values";
import { textMasker } from "@/lib/masking/text";
import type { Plan } from "@/lib/plan/types";
import { findProgram } from "@/lib/render/programs";
import type { HoldStore } from "../executor";
import { holdStoreOn } from "../hold-store";
import { makePoints, type PlanToSave } from "../recovery/make";
import { approvalName, approvalOf, type Grant } from "./approvals";
import { uninstallingRecord } from "./releases";

async function helmUninstall(client: KubeClient, record: Target, release: string) {
  const helm = await findProgram("helm");
  const scrub = textMasker(secretValuesOf(decodeRecord(await client.get(SECRETS, record)), true));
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
export async function repeatRequest(client: KubeClient, { spec: { target, release } }: Attempt) {
  const { namespace = "", uid } = target;
  if (!release) return deleteAsShown(client, target);
  if ((await uninstallingRecord(client, { namespace, name: release }))?.metadata.uid !== uid)
    throw new Error("the release is no longer being uninstalled");
  await helmUninstall(client, target, release);
}

/** What only an approver has. The guard itself deletes nothing that it guards. */
export interface Approver {
  plans: Plan[];
  grant: Grant;
  delete(attempt: Attempt): void;
}

/** The plans say for how many days they can be undone, since the approver has been shown that. */
export const plansToSave = (client: KubeClient, plans: Plan[]): PlanToSave[] =>
  plans.flatMap((plan) => (plan.recovery?.days ? { plan, days: plan.recovery.days, client } : []));

export const attemptHoldStore = (client: KubeClient, approver?: Approver): HoldStore => ({
  makePoints: approver && ((points) => makePoints(points, plansToSave(client, approver.plans), approver.grant)),
  ...holdStoreOn(client, async (effect, attempt) => {
    if (effect.do === "take-back-passes")
      await client.delete(APPROVALS, { name: approvalName(effect.passes.id) }).catch(ignoring(404));
    else if (effect.do === "give-passes" && approver) {
      const names = { id: effect.passes.id, attempt: attempt.metadata.name };
      await client
        .create(APPROVALS, approvalOf(names, approver.plans, approver.grant, Date.now()))
        .catch(ignoring(409));
    } else if (effect.do === "delete" && approver) approver.delete(attempt);
    else throw new Error(`An attempt cannot ${effect.do}`);
  }),
});
