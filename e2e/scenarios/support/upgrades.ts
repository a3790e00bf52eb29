import { expect } from "vitest";
import { BUNDLES, CLUSTERS } from "@/lib/fleet/types";
import { UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import { CONFIG_MAPS, SECRETS } from "@/lib/kube/resources";
import { eventually } from "./admin";
import { chart } from "./charts";
import { WORKSPACE } from "./world";

export const withValues = (values) => ({ helm: { values: { greeting: "hello", ...values } } });
export const NO_CLAIMS = withValues({ claims: [] });

/** The steps that scenarios of held upgrades share. They are on `prod-1` unless they name a cluster. */
export function upgradesOf(stage, world) {
  const upgrades = {
    /** Deploys the bundle `<name>-a`, and gives a function that pushes its next version. */
    async installed(name, options = {}) {
      const repo = world.repo(name);
      await repo.push({ a: options });
      const before = await world.deployed("prod-1", `${name}-a`, options.namespace);
      return { repo, before, push: (next) => repo.push({ a: next }) };
    },

    async hold(name, cluster = "prod-1") {
      const { metadata } = await world.deployment(cluster, name);
      return stage.client.find(UPGRADE_HOLDS, { name: upgradeHoldName(metadata.uid) });
    },

    holdReaches: (name, status, cluster) =>
      eventually(async () => expect((await upgrades.hold(name, cluster)).status).toMatchObject(status)),

    events: async (name) => (await upgrades.hold(name)).status.events.map(({ kind }) => kind),

    async held(name, risk = "data-loss", cluster = "prod-1") {
      await upgrades.holdReaches(name, { phase: "Held", plans: { risk } }, cluster);
      const { metadata, status } = await upgrades.hold(name, cluster);
      return eventually(async () => {
        const items = await stage.admin.upgrades.items(status.plans.titles.join(", "));
        const own = items.filter(({ id }) => id === metadata.name);
        expect(own).toMatchObject([{ risk, state: "held" }]);
        return own;
      });
    },

    /** Decides again when the plan has moved under the admin, as it does while other releases change. */
    decide: (verdict, ...what) => eventually(async () => stage.admin.decide(verdict, await upgrades.held(...what))),

    greets: (name, text, cluster = "prod-1") =>
      eventually(async () => expect(await world.greeting(cluster, name)).toBe(text)),

    async storedValues(name) {
      const { data } = (await stage.client.find(SECRETS, (await world.deployment("prod-1", name)).metadata)) ?? {};
      return data && JSON.parse(Buffer.from(data.values, "base64").toString());
    },

    pause: (name, paused) => stage.client.patch(CLUSTERS, { namespace: WORKSPACE, name }, { spec: { paused } }),

    setValues: (client, namespace, values) =>
      client.apply(CONFIG_MAPS, {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { namespace, name: "more-values" },
        data: { "values.yaml": JSON.stringify(values) },
      }),

    /** A Bundle written by hand, with the usual chart. */
    writeBundle(name, spec) {
      const resources = Object.entries(chart(".", name))
        .map(([path, content]) => ({ name: path.slice(2), content }))
        .filter((file) => file.name !== "fleet.yaml");
      return stage.client.apply(BUNDLES, {
        apiVersion: BUNDLES.apiVersion,
        kind: BUNDLES.kind,
        metadata: { namespace: WORKSPACE, name },
        spec: { defaultNamespace: name, resources, targets: [{ clusterName: "prod-1" }], ...spec },
      });
    },
  };
  return upgrades;
}
