import fc from "fast-check";
import { expect, test } from "vitest";
import { DeploymentIndex } from "@/lib/fleet/deployment-index";
import { Fleet } from "@/lib/fleet/fleet";
import { isWanted, terminatingSource } from "@/lib/fleet/targeting";
import { unwantedDeploymentsOn } from "@/lib/fleet/unwanted";
import { recordsOf } from "@/lib/holds/lookups";
import { idOf, isTerminating } from "@/lib/kube/object";
import { ClusterIndex } from "@/lib/plan/cluster-index";
import { pendingItems } from "./items";
import { replanner } from "./replanner";
import { bundle, cluster, controller, deployment, gitRepo, NOW, object, PROD, release } from "./world.fixture";

const going = { deletionTimestamp: NOW };
const changed = (one, metadata) => ({ ...one, metadata: { ...one.metadata, ...metadata } });
const settings = object("ConfigMap", "shop/settings");
const group = (env) => object("ClusterGroup", "fleet-default/all", { spec: { selector: { matchLabels: { env } } } });
const mapping = (tier) =>
  object("BundleNamespaceMapping", "team/out", {
    bundleSelector: { matchLabels: { tier } },
    namespaceSelector: { matchLabels: { open: "yes" } },
  });
const guest = (tier) => changed(bundle("guest"), { namespace: "team", labels: { tier } });
const guestLabels = { "fleet.cattle.io/bundle-name": "guest", "fleet.cattle.io/bundle-namespace": "team" };
const workspace = (labels) => object("Namespace", "fleet-default", { metadata: { labels } });
const versionsOf = (name, on) => [
  deployment(name, { on, objects: [settings] }),
  deployment(name, { on, spec: { dependsOn: [{ name: "a" }] } }),
  deployment(name, { on, options: { helm: { releaseName: "other" } }, status: { release: `shop/${name}:1` } }),
  deployment(name, { on, metadata: going }),
  undefined,
];
const indexOf = (...objects) => new ClusterIndex({ objects, gaps: [], exhaustive: true });

/** Each place holds one of its versions, at first the first. */
const PLACES = [
  [controller("v0.16.1"), controller("v0.13.0")],
  [gitRepo("infra"), changed(gitRepo("infra"), going), undefined],
  [workspace({ open: "yes" }), workspace({}), changed(workspace({ open: "yes" }), going)],
  [object("Namespace", "cluster-one"), object("Namespace", "cluster-one", { metadata: going })],
  [group("prod"), group("test"), undefined],
  [mapping("web"), mapping("db"), undefined],
  [guest("web"), guest("db")],
  [deployment("guest", { on: "one", metadata: { labels: guestLabels } })],
  ...["a", "b"].map((name) => [
    bundle(name),
    bundle(name, { paused: true, targets: [] }),
    bundle(name, { targets: [] }),
    bundle(name, { targets: [{ clusterGroup: "all" }] }),
    bundle(name, { targetRestrictions: [{ clusterName: "two" }] }),
    bundle(name, { targets: [{ clusterName: "shown" }, { ...PROD, doNotDeploy: true }] }),
    bundle(name, { metadata: going }),
    undefined,
  ]),
  ...["one", "two"].flatMap((on) => [
    [
      cluster(on),
      cluster(on, { env: "test", "management.cattle.io/cluster-display-name": "shown" }),
      cluster(on, { env: "prod" }, { paused: true }),
      { ...cluster(on), status: { namespace: "elsewhere" } },
      changed(cluster(on), going),
      undefined,
    ],
    versionsOf("a", on),
    versionsOf("b", on),
  ]),
];
const READINGS = [
  indexOf(release("shop/a", [settings]), settings),
  indexOf(
    release("shop/a", [settings], { marks: { "keep-resources": "true" } }),
    release("shop/lost", [settings]),
    settings,
  ),
  { unread: "It is down" },
];

const isDeployment = (one) => one?.kind === "BundleDeployment";
const byId = (a, b) => a.id.localeCompare(b.id);

function pendingWith(fleet, reading, plan) {
  const readingOf = (id) => (id === "fleet-default/one" ? reading : READINGS[2]);
  const world = { fleet, records: recordsOf([], []), isGateRegistered: true, readingOf, now: Date.parse(NOW) };
  return pendingItems({ ...world, installedOn: (id) => readingOf(id).installed }, plan)
    .map(({ id, cause, plans }) => ({ id, cause, plans }))
    .sort(byId);
}

test("after any series of changes, what was remembered is what a new look would find", () => {
  const step = fc.record({
    place: fc.nat(PLACES.length - 1),
    version: fc.nat(50),
    reading: fc.constantFrom(0, 0, 0, 1, 2),
  });
  let found = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 8, maxLength: 8 }), (steps) => {
      const state = PLACES.map(([first]) => first);
      let index = DeploymentIndex.of(state.filter(isDeployment));
      const plan = replanner();
      for (const { place, version, reading } of steps) {
        const [before, after] = [state[place], PLACES[place][version % PLACES[place].length]];
        state[place] = after;
        if (isDeployment(before ?? after)) index = index.with([{ before, after }]);
        const others = state.filter((one) => one && !isDeployment(one));
        const fleet = new Fleet(others, undefined, index);
        expect(index.all().map(idOf).sort()).toEqual(state.filter(isDeployment).map(idOf).sort());

        const fresh = new Fleet(structuredClone([...others, ...index.all()]));
        for (const id of fresh.clusterIds()) {
          const isDoomed = (one) => isTerminating(one) || !isWanted(fresh, one) || terminatingSource(fresh, one);
          expect(unwantedDeploymentsOn(fleet, id)).toEqual(fresh.deploymentsOn(id).filter(isDoomed));
        }
        const pending = pendingWith(fleet, READINGS[reading], plan);
        const anew = READINGS[reading].objects ? indexOf(...READINGS[reading].objects) : READINGS[reading];
        expect(pending).toEqual(pendingWith(fresh, anew));
        found += pending.length;
      }
    }),
    { seed: 3, numRuns: 150 },
  );
  expect(found).toBeGreaterThan(1_000);
});
