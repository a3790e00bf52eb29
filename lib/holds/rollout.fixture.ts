import { Fleet } from "@/lib/fleet/fleet";
import { HELD_UPGRADE } from "@/lib/fleet/progress";
import { LABEL } from "@/lib/fleet/types";
import { policiesOf } from "@/lib/policy/policies";
import { recordsOf } from "./lookups";

/** The bundle `team/shop` on a few clusters, for tests of freezes, waves and approvals ahead. Times are in minutes from now. */

export const NOW = Date.parse("2027-01-06T12:00:00Z");
export const ms = (minutes) => NOW + minutes * 60_000;
export const at = (minutes) => new Date(ms(minutes)).toISOString();

export const CANARY = { name: "canary", clusters: ["canary*"], soakMinutes: 30, readyWithinMinutes: 10 };

export const fleetObject = (kind, name, { metadata = {}, ...fields } = {}) => ({
  apiVersion: "fleet.cattle.io/v1alpha1",
  kind,
  metadata: { name, namespace: "team", ...metadata },
  ...fields,
});

/** `given` is what its agent was last given. With `isHeld`, the gate keeps `staged` from it. */
export function deployment(cluster, { given = "v1", staged = given, applied = given, ...more } = {}) {
  const { isHeld = false, ready = true, changedAt = -1000, name = "shop", commit = "c1" } = more;
  const labels = { [LABEL.bundleNamespace]: "team", [LABEL.bundleName]: name, [LABEL.commit]: commit };
  const annotations = isHeld ? { [HELD_UPGRADE.entry]: "1", [HELD_UPGRADE.from]: given } : {};
  const condition = { type: "Ready", status: ready ? "True" : "False", lastUpdateTime: at(changedAt) };
  return fleetObject("BundleDeployment", name, {
    metadata: { namespace: cluster, uid: name === "shop" ? cluster : `${cluster}-${name}`, labels, annotations },
    spec: { deploymentID: isHeld ? "" : given, stagedDeploymentID: staged },
    status: { appliedDeploymentID: applied, release: "default/shop:1", ready, conditions: [condition] },
  });
}

const hold = (kind, prefix, cluster, status) => ({
  kind,
  metadata: { name: `${prefix}-${cluster}` },
  spec: {
    target: {
      apiVersion: "fleet.cattle.io/v1alpha1",
      kind: "BundleDeployment",
      namespace: cluster,
      name: "shop",
      uid: cluster,
    },
  },
  status: { phase: "Held", episode: 1, heldAt: at(-120), events: [], ...status },
});

export const deletionHold = (cluster, status = {}) => hold("Hold", "bundledeployment", cluster, status);

export const upgradeHold = (cluster, { from = "v1", target = "v2", ...status } = {}) =>
  hold("UpgradeHold", "upgrade", cluster, { upgrade: { entry: "1", from, target }, ...status });

/** A cluster on which the gate holds an upgrade. */
export function waiting(cluster, { from = "v1", target = "v2", ...status } = {}) {
  const held = deployment(cluster, { given: from, staged: target, isHeld: true });
  return [held, upgradeHold(cluster, { from, target, ...status })];
}

/** A cluster that was given v2 at that time. */
export function upgraded(cluster, minutes, { status = {}, ...state } = {}) {
  const ended = { phase: "Passed", clearance: { kind: "routine", at: at(minutes) }, finishedAt: at(minutes) };
  return [deployment(cluster, { given: "v2", ...state }), upgradeHold(cluster, { ...ended, ...status })];
}

export const decision = (sequence, verdict, items = [], more = {}) => ({
  kind: "Decision",
  metadata: { name: `decision-${sequence}` },
  spec: { sequence, verdict, by: "ann", at: at(-1), reason: "Planned", items, ...more },
});

export const itemOf = ({ metadata, status }) => ({ id: metadata.name, episode: status.episode });

export const declared = (sequence, freeze = {}, more = {}) =>
  decision(sequence, "freeze", [], { freeze: { workspace: "team", until: at(60), ...freeze }, ...more });

export const bundle = (spec = {}, fields = {}, name = "shop") =>
  fleetObject("Bundle", name, {
    metadata: { labels: { [LABEL.commit]: "c1" } },
    spec: { targets: [{ clusterSelector: {} }], ...spec },
    ...fields,
  });

/** Each cluster that a deployment or a hold names exists. `isPruned` leaves the Bundle out. */
export function momentOf(objects, policy = { waves: [CANARY] }, { now = NOW, isPruned = false, labels = {} } = {}) {
  const all = objects.flat();
  const of = (kind) => all.filter((one) => one.kind === kind);
  const named = [
    ...of("BundleDeployment").map(({ metadata }) => metadata),
    ...of("Hold").map(({ spec }) => spec.target),
  ];
  const clusters = [...new Set(named.map(({ namespace }) => namespace))]
    .filter((name) => !of("Cluster").some(({ metadata }) => metadata.name === name))
    .map((name) => fleetObject("Cluster", name, { status: { namespace: name } }));
  const bundles = isPruned || of("Bundle").length ? [] : [bundle()];
  const policies = {
    ...policiesOf([{ metadata: { namespace: "team" }, spec: policy }]),
    labelsOf: (cluster) => labels[cluster] ?? [{}],
  };
  return {
    fleet: new Fleet([...all.filter(({ apiVersion }) => apiVersion), ...clusters, ...bundles]),
    records: recordsOf(of("Hold"), of("Decision"), of("UpgradeHold"), policies),
    now,
  };
}
