import { expect, onTestFinished, test, vi } from "vitest";
import { sourceWith, textOf, web } from "@/lib/analysis/forecast/what-if/what-if.fixture";
import { cluster, deployment, holdOn, object } from "@/lib/analysis/pending/world.fixture";
import { Fleet } from "@/lib/fleet/fleet";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { Dashboard } from "./dashboard";

const moved = (it, namespace) => ({
  ...it,
  metadata: { ...it.metadata, namespace, uid: `${it.metadata.uid}-${namespace}` },
});
const named = (name, labels) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels, uid: name } });
const FAR = moved(cluster("far-1"), "lab");
const NONE = new URLSearchParams();

function seenFrom(workspace, source) {
  const whole = new Dashboard({ source, name: "test" });
  onTestFinished(() => whole.close());
  return { whole, own: whole.within({ user: "a", may: (_, asked) => asked === workspace }) };
}

/** The workspace `lab` has the bundle `guest`, which a mapping deploys to prod-1 in fleet-default. */
function entangled() {
  const guest = moved({ ...web(), metadata: { name: "guest", labels: { shared: "yes" } } }, "lab");
  const labels = { "fleet.cattle.io/bundle-name": "guest", "fleet.cattle.io/bundle-namespace": "lab" };
  return sourceWith([
    named("fleet-default", { open: "yes" }),
    guest,
    moved({ ...web(), metadata: { name: "private" } }, "lab"),
    deployment("guest", { metadata: { labels } }),
    {
      apiVersion: guest.apiVersion,
      kind: "BundleNamespaceMapping",
      metadata: { namespace: "lab", name: "share" },
      bundleSelector: { matchLabels: { shared: "yes" } },
      namespaceSelector: { matchLabels: { open: "yes" } },
    },
  ]);
}

test("another workspace's bundle on my cluster is not missed by a trial, and its other bundles stay unseen", async () => {
  const { own } = seenFrom("fleet-default", entangled());
  expect(
    own
      .bundles(NONE)
      .rows.map(({ name }) => name)
      .sort(),
  ).toEqual(["guest", "infra-shop", "infra-web"]);
  const { plans } = await own.whatIf.report({ apply: [textOf(cluster("prod-1", { env: "test" }))] });
  expect(plans.map(({ bundle }) => bundle)).toContain("guest");
  await expect(own.whatIf.report({ delete: ["Bundle/lab/guest"] })).rejects.toThrow("may not try this change");
});

test("a trial that a mapping carries out of sight is unknown, never harmless", async () => {
  const { own, whole } = seenFrom("lab", entangled());
  const change = { delete: ["Bundle/lab/guest"] };
  expect((await whole.whatIf.report(change)).plans).toMatchObject([{ cluster: "fleet-default/prod-1" }]);
  const report = await own.whatIf.report(change);
  expect(report).toMatchObject({ risk: "unknown", plans: [] });
  expect(JSON.stringify(report)).not.toMatch(/prod-1|fleet-default/);
  expect((await own.versions.report(new URLSearchParams({ fleet: "v0.99.0" }))).unknowns.join()).toContain("Mapping");
});

test("a deletion that spans workspaces is hidden from each, and neither reads as all clear", async () => {
  const crd = object("CustomResourceDefinition", "clusters.fleet.cattle.io");
  const gate = {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: GATE_NAME },
  };
  const { own, whole } = seenFrom("fleet-default", sourceWith([FAR, gate, holdOn(crd)]));
  expect((await whole.deletions(NONE)).total).toBe(1);
  expect(whole.history(NONE).total).toBe(1);
  expect((await own.deletions(NONE)).total).toBe(0);
  await expect(own.deletion((await whole.deletions(NONE)).rows[0].id)).rejects.toThrow("may not see");
  expect(own.history(NONE).total).toBe(0);
  // On a busy machine, what is pending may lag behind the reading for a moment.
  await expect
    .poll(async () => (await own.status()).unread, { timeout: 10_000 })
    .toEqual([{ cluster: "fleet-default/prod-1", reason: expect.stringContaining("may not see") }]);
});

test("a change in another workspace makes no event", async () => {
  const saved = sourceWith([FAR]);
  let fleet = saved.fleet();
  const listeners = [];
  const { own, whole } = seenFrom("fleet-default", {
    ...saved,
    fleet: () => fleet,
    subscribe: (it) => listeners.push(it),
  });
  while ((await own.drift.list(NONE)).coverage.checking);
  await own.deletions(NONE);
  const [mine, everyones] = [vi.fn(), vi.fn()];
  own.subscribe(mine);
  whole.subscribe(everyones);
  async function touch(name) {
    const touched = (it) => ({ ...it, metadata: { ...it.metadata, resourceVersion: "2" } });
    fleet = new Fleet(fleet.objects.map((it) => (it.metadata.name === name ? touched(it) : it)));
    everyones.mockClear();
    for (const listener of listeners) listener();
    await vi.waitUntil(() => everyones.mock.calls.length, 20_000);
  }
  await touch("far-1");
  expect(mine).not.toHaveBeenCalled();
  await touch("prod-1");
  expect(mine).toHaveBeenCalled();
});
