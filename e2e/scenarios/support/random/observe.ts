import { expect, vi } from "vitest";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CLUSTER_GROUPS, LABEL } from "@/lib/fleet/types";
import { ignoring } from "@/lib/kube/errors";
import { resource } from "@/lib/kube/object";
import { CLAIMS, CONFIG_MAPS, DEPLOYMENTS, SECRETS, VOLUMES } from "@/lib/kube/resources";
import { WORKSPACE, worldOf } from "../world";
import { CLUSTERS, groupOf } from "./scene";

/** Plans leave out a workload's ReplicaSets and Pods, and Helm's own records. */
const KINDS = [CONFIG_MAPS, SECRETS, resource("v1", "ServiceAccount", "serviceaccounts"), CLAIMS, VOLUMES, DEPLOYMENTS];
const ROUND = "round";

const patiently = (check) => vi.waitFor(check, { timeout: 240_000, interval: 300 });
export const keyOf = (cluster, { kind, namespace, name }) => [cluster, kind, namespace ?? "", name].join("/");

/** A renamed release cannot take the objects of the old one, and the agent gives up or tries again later. */
const isRefused = ({ status }) => status?.conditions?.some(({ message }) => /invalid ownership metadata/.test(message));

/** Tells when Fleet has finished and what is on the clusters, never through Holdfast. */
export function observerOf(stage) {
  const world = worldOf(stage);
  let round = 0;
  const wake = (bundle, metadata) => stage.client.patch(BUNDLES, bundle.metadata, { metadata }).catch(ignoring(404));
  const deployments = (labelSelector) => stage.client.list(BUNDLE_DEPLOYMENTS, { labelSelector });

  /** The controller hears of each kind in order. Once it acts on a new group and a new label, it knows all before them. */
  async function controllerCaughtUp() {
    const name = `marker-${round}`;
    await stage.client.create(CLUSTER_GROUPS, groupOf({ name }, ROUND, `${round}`));
    await Promise.all(CLUSTERS.map((cluster) => world.label(cluster, { [ROUND]: `${round}` })));
    const { apiVersion, kind } = BUNDLES;
    const metadata = { namespace: WORKSPACE, name };
    const spec = { paused: true, targets: [{ clusterGroup: name }] };
    const marker = await stage.client.create(BUNDLES, { apiVersion, kind, metadata, spec });
    await patiently(async () => {
      const made = await deployments(`${LABEL.bundleName}=${name}`);
      if (made.length < CLUSTERS.length) await wake(marker, { annotations: { woken: `${Date.now()}` } });
      expect(made).toHaveLength(CLUSTERS.length);
    });
    await stage.client.delete(BUNDLES, metadata);
    await stage.client.delete(CLUSTER_GROUPS, metadata);
    await patiently(async () => expect(await stage.client.find(BUNDLES, metadata)).toBeUndefined());
  }

  /** A Bundle's labels reach its deployments with the rest of what the controller wants, and change nothing deployed. */
  async function staged() {
    round++;
    await controllerCaughtUp();
    const bundles = await stage.client.list(BUNDLES, { namespace: WORKSPACE, labelSelector: LABEL.repo });
    await Promise.all(bundles.map((bundle) => wake(bundle, { labels: { [ROUND]: `${round}` } })));
    await patiently(async () => {
      const behind = await deployments(`${LABEL.repo},${ROUND}!=${round}`);
      const going = (await stage.client.list(BUNDLES)).filter(({ metadata }) => metadata.deletionTimestamp);
      expect([...behind, ...going].map(({ metadata }) => metadata.name)).toEqual([]);
    });
  }

  async function applied() {
    await patiently(async () => {
      const busy = (await deployments(LABEL.repo)).filter(
        (deployment) =>
          deployment.status?.appliedDeploymentID !== deployment.spec.stagedDeploymentID && !isRefused(deployment),
      );
      expect(
        busy.map(({ metadata, status }) =>
          [metadata.name, ...(status?.conditions ?? []).map(({ message }) => message)].join(" "),
        ),
      ).toEqual([]);
    });
  }

  /** Once Kubernetes' own controllers have made and removed all that follows from the rest. */
  const objectsOn = (cluster) =>
    patiently(async () => {
      const { client } = stage.sandbox.cluster(cluster);
      const objects = (await Promise.all(KINDS.map((type) => client.list(type)))).flat();
      const uids = new Set(objects.map(({ metadata }) => metadata.uid));
      const isMoving = ({ kind, metadata, spec, status }) =>
        metadata.deletionTimestamp ||
        (kind === CLAIMS.kind && status.phase !== "Bound") ||
        (kind === VOLUMES.kind && !uids.has(spec.claimRef?.uid));
      expect(objects.filter(isMoving).map(({ metadata }) => metadata.name)).toEqual([]);
      return objects
        .filter(({ type }) => type !== "helm.sh/release.v1")
        .map(({ kind, metadata, spec }) => ({
          uid: metadata.uid,
          key: keyOf(`${WORKSPACE}/${cluster}`, { kind, ...metadata }),
          scene: (metadata.namespace ?? spec.claimRef.namespace).split("-")[0],
        }));
    });

  return {
    staged,
    deployedEverywhere: ({ name, folders }) =>
      patiently(async () =>
        expect(await deployments(`${LABEL.repo}=${name}`)).toHaveLength(folders.length * CLUSTERS.length),
      ),
    /** Every object, each with its scene, once Fleet and the agents' garbage collectors have nothing left to do. */
    async settledObjects({ collected = true } = {}) {
      await staged();
      await applied();
      if (collected) await Promise.all(CLUSTERS.map((cluster) => world.afterCollection(cluster)));
      return (await Promise.all(CLUSTERS.map(objectsOn))).flat();
    },
  };
}
