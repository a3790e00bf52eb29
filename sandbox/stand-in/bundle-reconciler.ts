import { gzipSync } from "node:zlib";
import { messageOf } from "@/lib/base/errors";
import { type Cluster, type ClusterGroup, CONTENTS, LABEL } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { type Address, isTerminating } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { ensure, remove } from "../kubernetes/objects";
import { BASE_VALUES_KEY, bundleValuesHash } from "./apply";
import { CONTENT_LABEL, deploymentIdOf, writeDeployment } from "./deployment-writer";
import { addFinalizer, dropFinalizer, finalizerOf, hasFinalizer } from "./finalizers";
import { rolloutBudget } from "./rollout";
import { customized, matchingTarget, optionsIn } from "./targeting";
import { BUNDLE_TYPE, type Bundle, DEPLOYMENT_TYPE, type Deployment, type Options, sha256 } from "./types";
import { readValues, withValues } from "./values";

const FINALIZER = finalizerOf("bundle");

export interface ControllerContext {
  client: KubeClient;
  clusters(): Cluster[];
  groups(): ClusterGroup[];
  log(line: string): void;
}

export async function reconcileBundle(context: ControllerContext, address: Address) {
  const { client } = context;
  const stored = await client.find(BUNDLE_TYPE, address);
  // Deployments whose Bundle is gone are left alone.
  if (!stored) return;
  const labelSelector = `${LABEL.bundleName}=${address.name},${LABEL.bundleNamespace}=${address.namespace}`;
  const existing = await client.list(DEPLOYMENT_TYPE, { labelSelector });
  if (isTerminating(stored)) return finishDeletion(client, stored, existing);
  await addFinalizer(client, BUNDLE_TYPE, stored, FINALIZER);

  const bundle = await loadValues(client, stored);
  const base: Options = { ...optionsIn(bundle.spec), downstreamResources: bundle.spec.downstreamResources };
  const placements = context.clusters().flatMap((cluster) => {
    const target = matchingTarget(bundle, cluster, context.groups());
    if (!target || target.doNotDeploy || !cluster.status?.namespace) return [];
    const live = existing.find(({ metadata }) => metadata.namespace === cluster.status?.namespace);
    return [{ bundle, cluster, live, options: customized(base, optionsIn(target)) }];
  });
  const content = placements.length ? await storeContent(client, bundle) : "";
  const takeTurn = rolloutBudget(
    bundle,
    placements.map(({ live }) => live),
  );
  const writes = await Promise.allSettled(
    placements
      .sort((a, b) => a.cluster.metadata.name.localeCompare(b.cluster.metadata.name))
      .map((placement) => {
        const { live, options } = placement;
        const isItsTurn = live?.spec.deploymentID === deploymentIdOf(content, options) || takeTurn(live);
        return writeDeployment(client, { ...placement, isItsTurn }, content);
      }),
  );
  // It may have been purged since, as another bundle's.
  if (placements.some(({ live }) => live?.metadata.labels?.[CONTENT_LABEL] !== content))
    await storeContent(client, bundle);

  // Fleet only logs a refusal here, and does not ask again until something else wakes it.
  const untargeted = existing.filter((deployment) => !placements.some(({ live }) => live === deployment));
  for (const failure of await deleteDeployments(client, untargeted)) context.log(failure);
  for (const write of writes) if (write.status === "rejected") throw write.reason;
}

async function finishDeletion(client: KubeClient, bundle: Bundle, deployments: Deployment[]) {
  if (!hasFinalizer(bundle, FINALIZER)) return;
  if (deployments.length) {
    const failures = await deleteDeployments(client, deployments);
    throw new Error(failures.join("; ") || "waiting for its deployments to go");
  }
  await dropFinalizer(client, BUNDLE_TYPE, bundle, FINALIZER);
  await remove(client, SECRETS, bundle.metadata);
}

async function deleteDeployments(client: KubeClient, deployments: Deployment[]) {
  const failures: string[] = [];
  for (const { metadata } of deployments.filter((deployment) => !isTerminating(deployment))) {
    await remove(client, DEPLOYMENT_TYPE, metadata).catch((error) => failures.push(messageOf(error)));
    // Even after a refusal, as Fleet does.
    await remove(client, SECRETS, metadata).catch(() => {});
  }
  return failures;
}

async function loadValues(client: KubeClient, bundle: Bundle): Promise<Bundle> {
  if (!bundle.spec.valuesHash) return bundle;
  const values = await readValues(client, bundle.metadata);
  if (!values || bundleValuesHash(values) !== bundle.spec.valuesHash) throw new Error("waiting for its values Secret");
  const targets = bundle.spec.targets?.map((target) => withValues(target, values[target.name ?? ""]));
  return { ...bundle, spec: { ...withValues(bundle.spec, values[BASE_VALUES_KEY]), targets } };
}

async function storeContent(client: KubeClient, { spec: { resources = [] } }: Bundle) {
  const json = JSON.stringify({ resources });
  const sha256sum = sha256(json);
  const name = `s-${sha256sum.slice(0, 61)}`;
  await ensure(client, CONTENTS, { name }, { sha256sum, content: gzipSync(json).toString("base64") });
  return name;
}

/** Fleet deletes a Content once no deployment has it staged, even if an agent still runs it. */
export async function purgeContent(client: KubeClient, { name }: Address) {
  const isUsed = async () => {
    const users = await client.list(DEPLOYMENT_TYPE, { labelSelector: `${CONTENT_LABEL}=${name}`, metadataOnly: true });
    return users.some((deployment) => !isTerminating(deployment));
  };
  const unused = (await isUsed()) ? undefined : await client.find(CONTENTS, { name });
  if (!unused) return;
  await remove(client, CONTENTS, { name });
  // Tests give many bundles the same files, and one may have taken them up meanwhile.
  const { metadata: _, ...fields } = unused;
  if (await isUsed()) await ensure(client, CONTENTS, { name }, fields);
}
