import { InputError } from "@/lib/base/errors";
import type { SavedVolume } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring, retryingConflicts } from "@/lib/kube/errors";
import { idOf, isTerminating } from "@/lib/kube/object";
import { bytesOf } from "@/lib/kube/quantity";
import { CLAIMS, type Claim, VOLUMES } from "@/lib/kube/resources";
import { labelOfPoint, withMark, withoutMark } from "@/lib/plan/retained-volumes";

/** Each write to a volume is on the condition that it is still as it was read. */

export const retainVolume = (client: KubeClient, claim: Claim, point: string, until: string) =>
  retryingConflicts(async (): Promise<SavedVolume> => {
    const name = claim.spec?.volumeName ?? "";
    const volume = await client.find(VOLUMES, { name });
    const isBound = volume?.spec?.claimRef?.uid === claim.metadata.uid && volume?.status?.phase === "Bound";
    if (!volume || !isBound || isTerminating(volume))
      throw new InputError(`The volume ${name} is being deleted, or is no longer bound to the claim ${idOf(claim)}`);
    const { metadata, spec } = await client.update(VOLUMES, withMark(volume, point, until));
    const bytes = bytesOf(spec?.capacity?.storage);
    return { claim: idOf(claim), name, uid: metadata.uid ?? "", handle: spec?.csi?.volumeHandle, bytes };
  });

/** Says whether the mark is gone. It stays while Kubernetes is binding the volume. */
export const unmarkVolume = (client: KubeClient, name: string, point: string) =>
  retryingConflicts(async () => {
    const volume = await client.find(VOLUMES, { name });
    if (volume?.metadata.labels?.[labelOfPoint(point)] === undefined) return true;
    const { claimRef } = volume.spec ?? {};
    const unmarked = withoutMark(volume, point, claimRef && (await client.find(CLAIMS, claimRef)));
    if (unmarked) await client.update(VOLUMES, unmarked).catch(ignoring(404));
    return unmarked !== undefined;
  });
