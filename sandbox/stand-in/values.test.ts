import { expect, test } from "vitest";
import { KubeError } from "@/lib/kube/errors";
import { writeValues } from "./values";

test.each([404, 409])("a values Secret that is collected during its update (%i) is made anew", async (status) => {
  let stored = { metadata: { name: "shop", ownerReferences: [{ uid: "earlier" }] } };
  const client = {
    find: async () => stored,
    async update() {
      stored = undefined;
      throw new KubeError(status, "gone");
    },
    create: async (_, secret) => (stored = secret),
  };
  const owner = { apiVersion: "v1", kind: "Bundle", metadata: { name: "shop", uid: "later" } };
  await writeValues(client, owner, "type", { values: "{}" });
  expect(stored).toMatchObject({ data: { values: "e30=" }, metadata: { ownerReferences: [{ uid: "later" }] } });
});
