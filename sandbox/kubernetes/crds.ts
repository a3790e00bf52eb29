import type { KubeClient } from "@/lib/kube/client";
import { CRDS, type Crd } from "@/lib/kube/resources";
import { until } from "../system/wait";
import { timestamp } from "./objects";

const SETTLED_AGE_MS = 10_000;

type LiveCrd = Crd & { status?: { conditions?: { type: string; status: string }[] } };

/**
 * For a CRD's first five seconds, an API server delays each create by two, so that its peers can catch up.
 * It has no peers here, so the CRD is backdated.
 */
async function backdateOnceEstablished(client: KubeClient, { metadata }: Crd) {
  const live: LiveCrd = await client.get(CRDS, metadata);
  const conditions = live.status?.conditions ?? [];
  if (!conditions.some(({ type, status }) => type === "Established" && status === "True")) return false;
  const lastTransitionTime = timestamp(Date.now() - SETTLED_AGE_MS);
  const status = { conditions: conditions.map((condition) => ({ ...condition, lastTransitionTime })) };
  return client.patch(CRDS, metadata, { status }, { subresource: "status" });
}

export async function installCrds(client: KubeClient, crds: Crd[], signal: AbortSignal) {
  const install = async (crd: Crd) => {
    await client.apply(CRDS, crd);
    await until(`CRD ${crd.metadata.name}`, () => backdateOnceEstablished(client, crd), signal);
  };
  await Promise.all(crds.map(install));
}
