import { expect, test } from "vitest";
import { appliedOn } from "../upgrade/applied.fixture";
import { CHART, sourceOf } from "../upgrade/staged.fixture";
import { PendingTracker } from "./tracker";
import { object, outcomesOf } from "./world.fixture";

const settings = object("ConfigMap", "shop/settings");
const claim = object("PersistentVolumeClaim", "shop/cache");
const chartWith = (template) => ({ ...CHART, "templates/more.yaml": template });
const claimWith = (policy) => `apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: cache, annotations: { helm.sh/resource-policy: ${policy} } }
`;
const deleteHook = (image, command) => `apiVersion: batch/v1
kind: Job
metadata: { name: uninstall, annotations: { helm.sh/hook: pre-delete } }
spec: { template: { spec: { containers: [{ name: main, image: "${image}", command: ${command} }] } } }
`;

/** The bundle no longer targets prod-1, to which there is no route. */
function trackerOf(scene, { route = "none", without } = {}) {
  const objects = appliedOn(scene).filter(({ kind }) => kind !== without);
  const source = sourceOf(objects.map((one) => (one.kind === "Bundle" ? { ...one, spec: { targets: [] } } : one)));
  return new PendingTracker({ ...source, cluster: (id) => ({ ...source.cluster(id), route }) });
}
const planOf = async (...args) => (await trackerOf(...args).settledItems())[0].plans[0];

const LONGHORN = {
  files: chartWith(deleteHook("longhornio/longhorn-manager:v1.6.2", "[longhorn-manager, uninstall]")),
};

test("Longhorn's uninstaller is found, and loses data although no volume can be seen", async () => {
  const plan = await planOf(LONGHORN);
  expect(plan).toMatchObject({ risk: "data-loss", basis: "status", hooks: [{ name: "uninstall", known: true }] });
  expect(plan.unknowns).toContainEqual(expect.stringContaining("deletes every Longhorn volume"));
});

test("the first answer does not wait for the render", () => {
  expect(trackerOf(LONGHORN).items()[0].plans).toMatchObject([{ risk: "outage", hooks: [] }]);
});

test("another delete hook is shown, with no secret value in its command", async () => {
  const files = chartWith(deleteHook("tidy", '[tidy, "{{ .Values.password }}"]'));
  const plan = await planOf({ files, values: { password: "hunter2-hunter2" } });
  expect(plan.hooks).toMatchObject([{ known: false, command: "tidy [masked]" }]);
  expect(JSON.stringify(plan)).not.toContain("hunter2");
});

test.each([
  ["is kept by its resource policy", "keep", "kept"],
  [
    "counts as lost when the policy depends on the cluster",
    '{{ .Capabilities.APIVersions.Has "example.com/v1" | ternary "keep" "other" }}',
    "destroyed",
  ],
])("a claim %s", async (_, policy, outcome) => {
  const plan = await planOf({ files: chartWith(claimWith(policy)), objects: [settings, claim] });
  expect(outcomesOf(plan)).toEqual({ "ConfigMap settings": "deleted", "PersistentVolumeClaim cache": outcome });
  expect(plan.unknowns).toHaveLength(1);
});

test("a StatefulSet that deletes its claims loses data", async () => {
  const files = chartWith(`apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete }, volumeClaimTemplates: [{ metadata: { name: data } }] }
`);
  expect((await planOf({ files, objects: [settings, object("StatefulSet", "shop/db")] })).risk).toBe("data-loss");
});

test("with keepResources deployed it is routine, unless the cluster is only down", async () => {
  const kept = { ...LONGHORN, options: { keepResources: true } };
  expect(await planOf(kept)).toMatchObject({ risk: "routine", hooks: [], unknowns: [] });
  expect((await planOf(kept, { route: "secret" })).risk).toBe("unknown");
});

test("a keep that the agent has not deployed protects nothing", async () => {
  const { spec } = appliedOn(LONGHORN).find(({ kind }) => kind === "BundleDeployment");
  const requested = { deploymentID: `${spec.deploymentID}-keep1`, options: { ...spec.options, keepResources: true } };
  expect((await planOf({ ...LONGHORN, spec: requested })).risk).toBe("data-loss");
});

test("without the files it rests on the agent's list, and says why", async () => {
  const plan = await planOf(
    { files: chartWith(claimWith("keep")), objects: [settings, claim] },
    { without: "Content" },
  );
  expect(plan).toMatchObject({ risk: "data-loss", notes: [expect.stringContaining("Fleet has removed the files")] });
});
