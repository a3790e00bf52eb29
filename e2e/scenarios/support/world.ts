import { createHash, randomUUID } from "node:crypto";
import { expect } from "vitest";
import { BUNDLE_DEPLOYMENTS, BUNDLES, CLUSTERS } from "@/lib/fleet/types";
import { encodeRecord, newestRevisions, summarize } from "@/lib/helm/release";
import { CLAIMS, CONFIG_MAPS, SECRETS } from "@/lib/kube/resources";
import { COLLECT_NOW } from "@/sandbox/fleet/layout";
import { eventually } from "./admin";
import { chart } from "./charts";

export const WORKSPACE = "fleet-default";

/** Looks at and changes the clusters themselves, never through Holdfast. */
export function worldOf(stage) {
  const on = (cluster) => stage.sandbox.cluster(cluster);

  const world = {
    deployment: (cluster, name) => stage.client.find(BUNDLE_DEPLOYMENTS, { namespace: on(cluster).namespace, name }),
    bundle: (name) => stage.client.find(BUNDLES, { namespace: WORKSPACE, name }),
    greeting: async (cluster, namespace) =>
      (await on(cluster).client.find(CONFIG_MAPS, { namespace, name: "settings" }))?.data.greeting,
    label: (name, labels) => stage.client.patch(CLUSTERS, { namespace: WORKSPACE, name }, { metadata: { labels } }),

    /** Its UID, unless it is gone or going. */
    async claim(cluster, namespace, name = "data") {
      const claim = await on(cluster).client.find(CLAIMS, { namespace, name });
      return claim?.metadata.deletionTimestamp ? undefined : claim?.metadata.uid;
    },

    async release(cluster, namespace) {
      const secrets = await on(cluster).client.list(SECRETS, { namespace, labelSelector: "owner=helm" });
      return newestRevisions(secrets.map(summarize)).readable[0];
    },

    /** Everything that must not change while a deletion is held. */
    async state(cluster, name, namespace = name) {
      const [deployment, claim, release] = await Promise.all([
        world.deployment(cluster, name),
        world.claim(cluster, namespace),
        world.release(cluster, namespace),
      ]);
      return { deployment: deployment?.metadata.uid, claim, revision: release?.revision };
    },

    deployed: (cluster, name, namespace = name) =>
      eventually(async () => {
        const { spec, status } = await world.deployment(cluster, name);
        expect(status.appliedDeploymentID).toBe(spec.deploymentID);
        expect(status.resources.length).toBeGreaterThan(0);
        const { status: claim } = await on(cluster).client.get(CLAIMS, { namespace, name: "data" });
        expect(claim.phase).toBe("Bound");
        return world.state(cluster, name, namespace);
      }),

    uninstalled: (cluster, name, namespace = name) =>
      eventually(async () => expect(await world.state(cluster, name, namespace)).toEqual({})),

    /**
     * "Nothing was deleted" means something only once the agent has had its chance. This plants an empty orphan that
     * sorts last, and waits for the agent to collect it.
     */
    async afterCollection(cluster) {
      const name = `zz-${randomUUID()}`;
      const annotations = {
        "fleet.cattle.io/bundle-id": name,
        "fleet.cattle.io/agent-namespace": "cattle-fleet-system",
      };
      const metadata = { apiVersion: "v2", name: "decoy", version: "1.0.0", annotations };
      const record = {
        name,
        namespace: "default",
        version: 1,
        info: { status: "deployed" },
        chart: { metadata },
        manifest: "",
      };
      const secret = await on(cluster).client.create(SECRETS, {
        apiVersion: "v1",
        kind: "Secret",
        type: "helm.sh/release.v1",
        metadata: {
          namespace: "default",
          name: `sh.helm.release.v1.${name}.v1`,
          labels: { owner: "helm", name, status: "deployed", version: "1", [COLLECT_NOW]: "true" },
        },
        data: { release: encodeRecord(record) },
      });
      await eventually(async () => expect(await on(cluster).client.find(SECRETS, secret.metadata)).toBeUndefined());
    },

    /** A GitRepo whose bundles are `<name>-<path>`, each in a namespace of that name unless its options say otherwise. */
    repo(name, { targets = [{ clusterName: "prod-1" }], spec } = {}) {
      const at = (bundles) => {
        const files = Object.assign(
          {},
          ...Object.entries(bundles).map(([path, options]) =>
            chart(path, options.namespace ?? `${name}-${path}`, options),
          ),
        );
        return {
          name,
          targets,
          spec,
          files,
          paths: Object.keys(bundles),
          commit: createHash("sha1").update(JSON.stringify(files)).digest("hex"),
        };
      };
      return { at, push: (bundles) => stage.sandbox.fleet.push(at(bundles)) };
    },
  };
  return world;
}

export const greeting = (text) => ({ helm: { values: { greeting: text } } });
