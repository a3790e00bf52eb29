import { expect, test } from "vitest";
import { KubeError } from "./errors";
import { servedApis } from "./served-apis";

const serverWith = (answers) => ({
  async call({ path }) {
    if (!answers[path]) throw new KubeError(503, `Cannot discover ${path}`);
    return answers[path];
  },
});
const pods = { name: "pods", kind: "Pod", namespaced: true, verbs: ["list"] };

test("a server with no aggregated discovery is asked for each group", async () => {
  const server = serverWith({
    "/api": { versions: ["v1"] },
    "/apis": { groups: [{ name: "a.io", versions: [{ groupVersion: "a.io/v1" }] }] },
    "/api/v1": { resources: [pods] },
    "/apis/a.io/v1": { resources: null },
  });
  expect(await servedApis(server)).toEqual([
    { apiVersion: "v1", resources: [pods] },
    { apiVersion: "a.io/v1", resources: [] },
  ]);
});

test("a group whose server is down has a failure, and is never taken for empty", async () => {
  const resources = [{ resource: "pods", responseKind: { kind: "Pod" }, scope: "Namespaced", verbs: ["list"] }];
  const server = serverWith({
    "/api": { items: [{ versions: [{ version: "v1", freshness: "Current", resources }] }] },
    "/apis": { items: [{ metadata: { name: "a.io" }, versions: [{ version: "v1", freshness: "Stale" }] }] },
  });
  expect(await servedApis(server)).toEqual([
    { apiVersion: "v1", resources: [pods] },
    { apiVersion: "a.io/v1", resources: [], failure: new KubeError(503, "Cannot discover /apis/a.io/v1") },
  ]);
});
