import { expect, test } from "vitest";
import { crdLook, protectionLook, ruleLook } from "@/components/guard/looks";
import { guardConfiguration, rulesConfiguration } from "@/lib/admission/guard/manifests";
import { policyOf } from "@/lib/admission/guard/policy";
import { encodeRecord } from "@/lib/helm/release";
import { ClusterIndex } from "@/lib/plan/cluster-index";
import { termsOf } from "@/lib/policy/terms";
import { gateCaveats } from "../policy/effect";
import { exemptReleases, exposedByGate } from "../policy/exposure";
import { guardCaveats, withCaveats } from "./coverage";
import { crdRows, previewOf } from "./crds";
import { reachOf } from "./rules";

const object = (apiVersion, kind, id, { metadata = {}, ...more } = {}) => {
  const [name, namespace] = id.split("/").reverse();
  return { apiVersion, kind, metadata: { namespace, name, uid: id, ...metadata }, ...more };
};
const CRD = "databases.example.com";
const crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", CRD, {
  spec: { group: "example.com", names: { kind: "Database", plural: "databases" }, versions: [{ served: true }] },
});
const database = object("example.com/v1", "Database", "shop/orders");
const claim = object("v1", "PersistentVolumeClaim", "shop/data", {
  metadata: {
    ownerReferences: [{ apiVersion: database.apiVersion, kind: "Database", name: "orders", uid: "shop/orders" }],
  },
  spec: { volumeName: "pv" },
  status: { phase: "Bound" },
});
const record = {
  name: "shop",
  version: 1,
  info: { status: "deployed" },
  chart: { metadata: {} },
  manifest: JSON.stringify(database),
};
const objects = [
  crd,
  database,
  claim,
  object("v1", "Secret", "shop/sh.helm.release.v1.shop.v1", {
    type: "helm.sh/release.v1",
    data: { release: encodeRecord(record) },
  }),
  ...["shop/keys", "kube-system/dns", "holdfast/own"].map((id) => object("v1", "ConfigMap", id)),
];
const index = new ClusterIndex({ objects, gaps: [], exhaustive: true });
const types = new Map([
  ["configmaps", { apiVersion: "v1", kind: "ConfigMap", plural: "configmaps" }],
  ["pods", { apiVersion: "v1", kind: "Pod", plural: "pods" }],
]);
const UP = { state: "up" };
const main = guardConfiguration({ url: "https://guard.example.com", caPem: "" }, "holdfast");
const guardedClusterWith = (spec) => ({ index, types, policy: policyOf([{ metadata: { name: "p" }, spec }]) });

function preview(spec, { guard = UP, isRegistered = true } = {}) {
  const guarded = guardedClusterWith(spec);
  const registrations = isRegistered ? [main, rulesConfiguration(main, guarded.policy)] : [main];
  return previewOf(guarded, guard, reachOf(guarded.policy, registrations));
}

test.each([
  [{ named: "shop/keys" }, {}, "Protected", "always refuses it"],
  [{}, {}, "Protected", "but the guard does not apply rules to kube-system/dns, holdfast/own"],
  [{ refuse: "configmap" }, {}, "Cannot match", "no resource configmap"],
  [{ named: "keys" }, {}, "Cannot match", "NAMESPACE/NAME"],
  [{ named: "kube-system/dns" }, {}, "Cannot match", "does not apply rules to kube-system/dns"],
  [{ named: "/holdfast/.*/" }, {}, "Cannot match", "does not apply rules to holdfast/own"],
  [{ whileAny: ["pod"] }, {}, "Cannot match", "no resource pod"],
  [{ named: "shop/later" }, {}, "Not refusing", "matches no object now"],
  [{ whileAny: ["pods"] }, {}, "Not refusing", "no pods now"],
  [{}, { isRegistered: false }, "Not in force", "has not registered"],
  [{}, { guard: { state: "absent" } }, "Not in force", "no guard"],
  [{}, { guard: { state: "unknown", detail: "No route" } }, "Unknown", "No route"],
])("the rule %j, with %j, reads %s", (rule, setting, label, why) => {
  const [row] = preview({ rules: [{ refuse: "configmaps", ...rule }] }, setting).rules;
  expect([ruleLook(row, true).label, row.why]).toEqual([label, expect.stringContaining(why)]);
  expect([row.isRefusing, ruleLook(row, false).tone === "success"]).toEqual([label === "Protected", false]);
});

test.each([
  [{}, "up", "Protected"],
  [{ refuseCRDs: [] }, "up", "Refused by a fault"],
  [{}, "down", "Refused by a fault"],
  [{ refuseCrds: [CRD] }, "absent", "Unprotected"],
])("with %j and a guard that is %s, a CRD in use reads %s", (spec, state, label) => {
  const [row] = crdRows(guardedClusterWith(spec), { state });
  expect([crdLook(row, true).label, crdLook(row, false).tone === "success"]).toEqual([label, false]);
});

test("a preview on a cluster with no guard promises nothing", () => {
  const { crds, warnings } = preview({ refuseCrds: [CRD] }, { guard: { state: "absent" } });
  expect([crds[0].state, warnings[0]]).toEqual(["unguarded", expect.stringContaining("no guard")]);
});

const DATA = "1 PersistentVolumeClaim (shop/data), 1 Database (shop/orders)";

test.each([
  [{ allowCrds: [CRD] }, [`Deleting ${CRD} would destroy ${DATA}.`]],
  [{ allowCrds: [CRD], refuseCrds: [CRD] }, []],
  [{ volumes: "uninstalls" }, ["Outside an uninstall, nothing guards 1 PersistentVolumeClaim (shop/data)."]],
])("the guard's %j exposes %j", (spec, exposed) => expect(preview(spec).exposed).toEqual(exposed));

const gateTerms = (spec) => termsOf({ metadata: { namespace: "w" }, spec });
const fleet = {
  find: () => undefined,
  deploymentsOn: () => [{ metadata: { name: "shop" }, spec: { options: { namespace: "shop" } } }],
};
const DEV = { clusters: ["dev"], hold: [] };
const UNREAD = "The data of 1 release on w/prod is unknown: No route";

test.each([
  [{}, []],
  [{ hold: ["data-loss"] }, []],
  [{ rules: [DEV] }, [expect.stringMatching(/^shop\/shop on w\/dev: 1 PersistentVolumeClaim \(shop\/data\)/)]],
  [{ rules: [DEV], alwaysHold: [{ releases: ["shop"] }] }, []],
  [{ observeOnly: true }, [expect.stringContaining("w/dev"), UNREAD]],
])("the gate's %j exposes data (%#)", (spec, exposed) => {
  const exempt = exemptReleases(gateTerms(spec), fleet, ["w/prod", "w/dev"]);
  expect(exposedByGate(exempt, (cluster) => (cluster === "w/dev" ? index : { unread: "No route" }))).toEqual(exposed);
});

test.each([
  [{}, {}, undefined],
  [{ rules: [DEV] }, { refuseCrds: [CRD] }, undefined],
  [{ hold: [], rules: [{ clusters: ["prod"], hold: ["data-loss", "outage", "unknown"] }] }, {}, undefined],
  [{ rules: [{ releases: ["shop"], hold: ["data-loss", "unknown"] }] }, {}, "can let an outage pass"],
  [{ observeOnly: true }, {}, "only observes"],
  [{}, { allowCrds: ["/.*/"] }, "allows deleting the CRDs /.*/, with"],
  [{}, { refuseCRDs: [] }, "is wrong"],
  [{}, { rules: [{ refuse: "pods" }] }, "has not registered"],
])("coverage under %j and %j is green unless: %s", (gateSpec, guardSpec, caveat) => {
  const { policy } = guardedClusterWith(guardSpec);
  const gate = withCaveats(UP, gateCaveats(gateTerms(gateSpec), { cluster: "w/prod", labels: [{}] }));
  const guard = withCaveats(UP, guardCaveats(policy, reachOf(policy, [main])));
  expect(gate.caveats ?? guard.caveats).toEqual(caveat && [expect.stringContaining(caveat)]);
  expect(protectionLook({ protection: "both", gate, guard }).tone).toBe(caveat ? "warning" : "success");
});
