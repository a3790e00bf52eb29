import { present } from "@/lib/base/collections";
import { APPROVALS } from "@/lib/holds/guard-records";
import { pointName, type RecoveryPoint } from "@/lib/holds/recovery-points";
import { asNew, type RestoreStep } from "@/lib/holds/restore-plan";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isA, isTerminating, type KubeObject, type Secret } from "@/lib/kube/object";
import { CLAIMS, PODS, SECRETS, VOLUMES } from "@/lib/kube/resources";
import { refOf } from "@/lib/plan/object-outcomes";
import { isReserved, reserved } from "@/lib/plan/retained-volumes";
import { approvalOf, type CoveredPlan } from "../guard/approvals";
import type { Signature } from "./end";
import { makePoint } from "./make";
import { refusalOf } from "./restore-round";

/** Git came back before the restore did, and made an empty claim or a new password. A swap puts the old ones in their place. */

const PASS_LASTS_MINUTES = 5;

/** A guard refuses to delete a claim that a pod mounts. A block there still wins. */
function tellGuard(client: KubeClient, id: string, claims: KubeObject[], { by, reason }: Signature) {
  const objects = claims.map((claim) => ({ ...refOf(claim), outcome: "deleted" as const, reason }));
  const plan: CoveredPlan = {
    action: "uninstall",
    release: "",
    objects,
    hooks: [],
    unknowns: [],
  };
  const grant = { by, reason, minutes: PASS_LASTS_MINUTES, recoveryDays: 0 };
  return client
    .create(APPROVALS, approvalOf({ id: `${id}-${Date.now()}` }, [plan], grant, Date.now()))
    .catch(ignoring(404));
}

async function replaceSecret(client: KubeClient, saved: Secret, live: Secret & { immutable?: boolean }) {
  const { uid, resourceVersion } = live.metadata;
  if (!live.immutable) return client.update(SECRETS, { ...live, data: saved.data });
  await client.delete(SECRETS, live.metadata, { preconditions: { uid, resourceVersion } });
  return client.create(
    SECRETS,
    asNew(saved, () => undefined),
  );
}

/** Replaces exactly the objects that were shown, once a new point keeps them. */
export async function swap(
  client: KubeClient,
  { metadata, spec }: RecoveryPoint,
  steps: RestoreStep[],
  { days, ...signature }: Signature & { days: number },
) {
  const swaps = steps.flatMap(({ action, live, ...rest }) => (action === "swap" && live ? { ...rest, live } : []));
  if (!swaps.length) return;
  const name = pointName(
    metadata.name,
    swaps.map(({ live }) => [live.metadata.uid, live.metadata.resourceVersion]),
  );
  const progress = await makePoint(client, {
    ...signature,
    name,
    spec: {
      ...spec,
      days,
      cause: `A restore of ${metadata.name} replaced these`,
      afterwards: "Nothing needs to change in git.",
    },
    objects: swaps.map(({ live }) => refOf(live)),
  });
  if (progress.is !== "whole")
    throw new Error(
      `Nothing was swapped, since what it replaces could not be saved. ${"text" in progress ? progress.text : ""}`,
    );
  for (const { saved, live } of swaps)
    if (isA(live, SECRETS))
      await replaceSecret(client, saved, live).catch((error) => Promise.reject(new Error(refusalOf(saved, error))));
  const claims = swaps.filter(({ live }) => isA(live, CLAIMS)).map(({ live }) => live);
  if (claims.length) await tellGuard(client, name, claims, signature);
  // A StatefulSet makes its claim again at once, and that must find the old volume waiting.
  for (const volume of present(swaps.map((step) => step.volume))) await client.update(VOLUMES, reserved(volume));
  for (const claim of claims)
    await client.delete(CLAIMS, claim.metadata, { preconditions: { uid: claim.metadata.uid } }).catch(ignoring(404));
}

/** A claim that a swap has deleted goes only once no pod on a node mounts it. */
export async function stopPodsOn(client: KubeClient, steps: RestoreStep[]) {
  for (const { action, live, volume } of steps) {
    if (action !== "wait" || !live || !volume || !isReserved(volume)) continue;
    const { namespace, name } = live.metadata;
    for (const pod of await client.list(PODS, { namespace, fieldSelector: "spec.nodeName!=" })) {
      const mounts = pod.spec?.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === name);
      if (mounts && !isTerminating(pod))
        await client.delete(PODS, pod.metadata, { preconditions: { uid: pod.metadata.uid } }).catch(ignoring(404, 409));
    }
  }
}
