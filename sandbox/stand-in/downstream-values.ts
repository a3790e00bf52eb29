import { isDeepStrictEqual } from "node:util";
import { parse } from "yaml";
import { LABEL, type ValuesReference } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import type { Metadata, Resource } from "@/lib/kube/object";
import { CONFIG_MAPS, type ConfigMap, SECRETS } from "@/lib/kube/resources";
import { ensureNamespace, fromBase64, objectOf } from "../kubernetes/objects";
import { releaseAddress } from "./names";
import { mergeDeep } from "./targeting";
import { DEPLOYMENT_TYPE, type Deployment } from "./types";

// `valuesFrom`, and the `downstreamResources` that can feed it.

const typeOf = (kind: string) => (kind.toLowerCase() === "secret" ? SECRETS : CONFIG_MAPS) as Resource<ConfigMap>;

/** Copies each of the deployment's `downstreamResources`, and says what that did to each. */
function copyAll(
  { spec }: Deployment,
  from: { client: KubeClient; namespace?: string },
  to: { client: KubeClient } & Omit<Metadata, "name">,
) {
  const { client, ...metadata } = to;
  return Promise.all(
    (spec.options?.downstreamResources ?? []).map(async ({ kind, name }) => {
      const type = typeOf(kind);
      const { data } = await from.client.get(type, { namespace: from.namespace, name });
      const live = await client.find(type, { ...metadata, name });
      if (live && isDeepStrictEqual(live.data, data)) return "unchanged";
      await (live
        ? client.update(type, { ...live, data })
        : client.create(type, objectOf(type, { ...metadata, name }, { data })));
      return live ? "updated" : "created";
    }),
  );
}

/** The controller's part: the copies come first, and the new generation that announces them after. */
export async function copyBesideDeployment(client: KubeClient, deployment: Deployment) {
  const { apiVersion, kind, metadata, spec } = deployment;
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid ?? "", controller: true }];
  const results = await copyAll(
    deployment,
    { client, namespace: metadata.labels?.[LABEL.bundleNamespace] },
    { client, namespace: metadata.namespace, ownerReferences },
  );
  if (results.every((result) => result === "unchanged")) return;
  const downstreamResourcesGeneration = (spec.downstreamResourcesGeneration ?? 0) + 1;
  await client.patch(DEPLOYMENT_TYPE, metadata, { spec: { downstreamResourcesGeneration } });
}

/** The agent's part. Says whether a copy changed, which makes it deploy under an ID that it has applied. */
export async function copyDownstream(upstream: KubeClient, client: KubeClient, deployment: Deployment) {
  if (!deployment.spec.options?.downstreamResources?.length) return false;
  const { namespace } = releaseAddress(deployment);
  await ensureNamespace(client, namespace);
  const results = await copyAll(
    deployment,
    { client: upstream, namespace: deployment.metadata.namespace },
    { client, namespace, labels: { [LABEL.copiedFor]: deployment.metadata.name } },
  );
  return results.includes("updated");
}

async function valuesIn(client: KubeClient, kind: string, { namespace, name, key }: ValuesReference) {
  const stored = (await client.get(typeOf(kind), { namespace, name })).data?.[key || "values.yaml"];
  if (stored === undefined) throw new Error(`${kind} ${namespace}/${name} lacks the key with its values`);
  return parse(kind === "secret" ? fromBase64(stored) : stored, { version: "1.1" }) ?? {};
}

/** The inline values, under those of each `valuesFrom` entry: its ConfigMap, then its Secret. */
export async function valuesToDeploy(client: KubeClient, deployment: Deployment) {
  const { values = {}, valuesFrom = [] } = deployment.spec.options?.helm ?? {};
  const { namespace } = releaseAddress(deployment);
  const layers = valuesFrom
    .flatMap(({ configMapKeyRef, secretKeyRef }) =>
      Object.entries({ configmap: configMapKeyRef, secret: secretKeyRef }),
    )
    .map(([kind, from]) => from && valuesIn(client, kind, { ...from, namespace: from.namespace || namespace }));
  return (await Promise.all(layers)).reduce(mergeDeep, values);
}
