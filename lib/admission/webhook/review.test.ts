import { expect, test } from "vitest";
import { deployment, object } from "@/lib/analysis/pending/world.fixture";
import { requestIn } from "./review";

const oldObject = deployment("shop");
const DELETION = {
  uid: "1",
  operation: "DELETE",
  resource: { group: "fleet.cattle.io", resource: "bundledeployments" },
  name: "shop",
  namespace: "cluster-prod-1",
  userInfo: {},
  oldObject,
};
const read = (changes: object) => requestIn(JSON.stringify({ request: { ...DELETION, ...changes } }));
const withMetadata = (fields: object) => ({
  oldObject: { ...oldObject, metadata: { ...oldObject.metadata, ...fields } },
});

test.for([
  ["a deletion", {}],
  ["one of a collection", { name: undefined }],
  ["one of what is terminating", withMetadata({ deletionTimestamp: "2030-01-01T00:00:00Z" })],
  [
    "one of a namespace",
    { resource: { group: "", resource: "namespaces" }, namespace: "shop", oldObject: object("Namespace", "shop") },
  ],
  ["an update", { operation: "UPDATE", object: oldObject }],
])("%s is read", ([, changes]) => {
  expect(read(changes)).toMatchObject({ uid: "1" });
});

test.for([
  ["an unknown operation", { operation: "delete" }],
  ["no object to delete", { oldObject: null }],
  ["no object to write", { operation: "UPDATE" }],
  ["an object of another kind", { oldObject: { ...oldObject, kind: "BundleDeploymen" } }],
  ["another resource", { resource: { group: "fleet.cattle.io", resource: "holds" } }],
  ["an ID that is a list", { operation: "UPDATE", object: { ...oldObject, spec: { deploymentID: [] } } }],
  ["another name", withMetadata({ name: "fleet-agent-prod-1" })],
  ["a deletionTimestamp that is no time", withMetadata({ deletionTimestamp: {} })],
])("a request with %s is turned away", ([, changes]) => {
  expect(read(changes)).toBeUndefined();
});
