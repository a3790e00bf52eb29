import { expect, test } from "vitest";
import { causeOf, NO_FLEET, planHelmUninstall } from "@/lib/analysis/pending/attempt-plans";
import { encodeRecord } from "@/lib/helm/release";
import { ClusterIndex } from "@/lib/plan/cluster-index";
import { approvalOf, uncoveredBy } from "./approvals";
import { pluralOf } from "./at-risk";
import { atRiskInUninstall } from "./losses";
import { policyOf } from "./policy";

const NOON = "2026-01-01T12:00:00Z";
const object = (apiVersion, kind, name, more = {}) => ({
  apiVersion,
  kind,
  ...more,
  metadata: { namespace: "shop", name, uid: name, creationTimestamp: NOON, ...more.metadata },
});
const clusterWide = { metadata: { namespace: undefined } };
const settings = object("v1", "ConfigMap", "settings");
const claim = object("v1", "PersistentVolumeClaim", "data", { spec: { volumeName: "pv" }, status: { phase: "Bound" } });
const volume = (policy) =>
  object("v1", "PersistentVolume", "pv", { ...clusterWide, spec: { persistentVolumeReclaimPolicy: policy } });
const crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "databases.example.com", {
  ...clusterWide,
  spec: { group: "example.com", names: { kind: "Database", plural: "databases" } },
});
const database = object("example.com/v1", "Database", "orders");
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  ...claim,
  metadata: { ...claim.metadata, ownerReferences: [{ apiVersion, kind, name, uid }] },
});
const uninstaller = object("batch/v1", "Job", "longhorn-uninstall", {
  spec: {
    template: {
      spec: {
        containers: [{ image: "longhornio/longhorn-manager:v1.6.0", command: ["longhorn-manager", "uninstall"] }],
      },
    },
  },
});
const flagOff = object("longhorn.io/v1beta2", "Setting", "deleting-confirmation-flag", { value: "false" });

function judged({ own = [], others = [], hooks = [], gaps = [], spec = {}, annotations = {} }) {
  const record = {
    name: "shop",
    version: 1,
    info: { status: "uninstalling" },
    chart: { metadata: { annotations } },
    manifest: own.map((it) => JSON.stringify(it)).join("\n---\n"),
    hooks: hooks.map((it) => ({
      name: it.metadata.name,
      kind: it.kind,
      events: ["pre-delete"],
      manifest: JSON.stringify(it),
    })),
  };
  const data = { release: encodeRecord(record) };
  const secret = object("v1", "Secret", "sh.helm.release.v1.shop.v1", { type: "helm.sh/release.v1", data });
  const index = new ClusterIndex({ objects: [secret, ...own, ...others], gaps, exhaustive: !gaps.length });
  const cause = causeOf({ target: secret.metadata, release: "shop" }, "");
  const plan = planHelmUninstall({ fleet: NO_FLEET, cluster: "c" }, index.installed.readable[0], index, cause);
  return {
    plan,
    atRisk: atRiskInUninstall(
      { index, policy: policyOf([{ metadata: { name: "p" }, spec }]), types: new Map([["configmaps", settings]]) },
      plan,
    ),
  };
}

const ALLOWED = { allowCrds: [crd.metadata.name] };
const LOSES_CLAIM = "It would delete 1 PersistentVolumeClaim (shop/data)";

test.each([
  ["no data", { own: [settings, crd] }, undefined],
  ["a claim that was never bound", { own: [{ ...claim, spec: {}, status: { phase: "Pending" } }] }, undefined],
  ["a bound claim, named once with its volume", { own: [claim], others: [volume("Delete")] }, LOSES_CLAIM],
  ["a bound claim, even if its volume stays", { own: [claim], others: [volume("Retain")] }, LOSES_CLAIM],
  ["a claim of an object that goes", { own: [database], others: [ownedBy(database)] }, LOSES_CLAIM],
  [
    "a claim in a namespace that goes",
    { own: [object("v1", "Namespace", "shop", clusterWide)], others: [claim] },
    LOSES_CLAIM,
  ],
  ["a CRD in use", { own: [crd], others: [database] }, "It would delete 1 Database (shop/orders)"],
  ["a CRD that may go", { own: [crd], others: [database], spec: ALLOWED }, undefined],
  ["such a CRD's volumes", { own: [crd], others: [database, ownedBy(database)], spec: ALLOWED }, LOSES_CLAIM],
  [
    "marks that stop only Fleet's agent",
    {
      own: [claim],
      annotations: { "fleet.cattle.io/keep-resources": "true", "fleet.cattle.io/service-account": "holdfast-rescue" },
    },
    LOSES_CLAIM,
  ],
  [
    "Longhorn's hook, while its flag is off",
    { hooks: [uninstaller], others: [flagOff] },
    "Its delete hook longhorn-uninstall is known to destroy data",
  ],
  [
    "an object that a rule names",
    { own: [settings], spec: { rules: [{ refuse: "configmaps" }] } },
    "It would delete ConfigMap shop/settings. GuardPolicy p always refuses it",
  ],
  [
    "an object whose rule does not refuse now",
    { own: [settings], spec: { rules: [{ refuse: "configmaps", whileAny: ["pods"] }] } },
    undefined,
  ],
  ["a hook that nobody knows", { hooks: [object("batch/v1", "Job", "bye")] }, undefined],
  [
    "an unrelated API that is down",
    { own: [settings], gaps: ["Cannot discover /apis/packages.example.com/v1"] },
    undefined,
  ],
  [
    "claims that cannot be listed",
    { own: [settings], gaps: ["Missing permission to list persistentvolumeclaims"] },
    "The guard cannot tell what it deletes: Missing permission to list persistentvolumeclaims",
  ],
  [
    "a CRD whose objects cannot be listed",
    { own: [crd], gaps: ["Cannot list databases.example.com"] },
    "The guard cannot tell what it deletes: Cannot list databases.example.com",
  ],
])("an uninstall with %s", (_, guarded, reason) => expect(judged(guarded).atRisk?.reason).toBe(reason));

const now = Date.parse(NOON);
const approving = (plan, creationTimestamp = NOON) => ({
  ...approvalOf({ id: "1" }, [plan], { by: "admin", reason: "test" }, now),
  metadata: { name: "a", creationTimestamp },
});

test("an approval covers its own plan for an hour, and nothing newer, larger or less certain", () => {
  const { plan, atRisk } = judged({ own: [claim, crd], others: [database], hooks: [uninstaller] });
  const larger = judged({ own: [claim, crd], others: [database, object("example.com/v1", "Database", "new")] });
  const left = (approval, { items }, at = now, isDoubt = false) =>
    uncoveredBy([approval], at, isDoubt)(items).map(({ key }) => key);
  const approval = approving(plan);
  expect(left(approval, atRisk)).toEqual([]);
  expect(left(approval, larger.atRisk)).toEqual(["example.com/Database/shop/new"]);
  expect(left(approval, atRisk, now + 3600_000)).toHaveLength(2);
  expect(left(approval, atRisk, now, true)).toHaveLength(2);
  expect(left(approving(plan, "2026-01-01T11:59:59Z"), atRisk)).toHaveLength(2);
  const uninstall = { items: [{ key: "uninstall shop/shop" }] };
  expect([left(approval, uninstall), left(approving({ ...plan, action: "upgrade" }), uninstall)]).toEqual([
    [],
    ["uninstall shop/shop"],
  ]);
  expect(left({ ...approval, spec: { ...approval.spec, covers: "damaged" } }, atRisk)).toHaveLength(2);
});

test.each([
  ["Certificate", "certificates", "Certificates"],
  ["NetworkPolicy", "networkpolicies", "NetworkPolicies"],
  ["Endpoints", "endpoints", "Endpoints"],
])("%s in the plural", (kind, plural, expected) => expect(pluralOf({ kind, plural })).toBe(expected));
