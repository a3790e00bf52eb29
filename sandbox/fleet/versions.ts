import type { KubeClient } from "@/lib/kube/client";
import { DEPLOYMENTS, REPLICA_SETS } from "@/lib/kube/resources";
import { ensureNamespace, objectOf } from "../kubernetes/objects";
import { until } from "../system/wait";
import { type Member, SYSTEM_NAMESPACE } from "./layout";

async function applyDeployment(client: KubeClient, namespace: string, name: string, image: string) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image }] } };
  const spec = { selector: { matchLabels: labels }, template };
  await ensureNamespace(client, namespace);
  await client.apply(DEPLOYMENTS, objectOf(DEPLOYMENTS, { namespace, name, labels }, { spec }));
}

/** Waits for the ReplicaSet, since those are the only record of earlier versions. */
export async function setControllerVersion(client: KubeClient, version: string, signal: AbortSignal) {
  const image = `rancher/fleet:${version}`;
  await applyDeployment(client, SYSTEM_NAMESPACE, "fleet-controller", image);
  const isRecorded = async () =>
    (await client.list(REPLICA_SETS, { namespace: SYSTEM_NAMESPACE })).some(
      ({ spec }) => spec?.template?.spec?.containers?.[0]?.image === image,
    );
  await until(`a ReplicaSet of ${image}`, isRecorded, signal);
}

export const setAgentVersion = ({ plane, agentNamespace }: Member, version: string) =>
  applyDeployment(plane.client, agentNamespace, "fleet-agent", `rancher/fleet-agent:${version}`);
