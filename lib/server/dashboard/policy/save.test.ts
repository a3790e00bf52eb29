import { expect, test } from "vitest";
import { POLICIES } from "@/lib/holds/guard-records";
import { KubeError } from "@/lib/kube/errors";
import { deletionSignature, signed, withDeletionNote } from "@/lib/policy/signatures";
import { draftIn } from "../guard/policy";
import { deletePolicy, savePolicy } from "./save";

const policy = { apiVersion: POLICIES.apiVersion, kind: POLICIES.kind, metadata: { name: "a" }, spec: {} };
const stored = { ...policy, metadata: { name: "a", uid: "u", resourceVersion: "1" } };
const fromGit = {
  ...stored,
  metadata: {
    ...stored.metadata,
    annotations: { "meta.helm.sh/release-name": "r", "meta.helm.sh/release-namespace": "n" },
  },
};
const signature = { by: "ana", reason: "Moved to git" };
const now = () => new Date().toISOString();

function clientWith(found, deletionError?) {
  const writes = [];
  const write = async (_, object) => {
    writes.push(object);
    return { ...object, metadata: { ...object.metadata, resourceVersion: "2" } };
  };
  const remove = async (_, __, options) => {
    if (deletionError) throw deletionError;
    writes.push(options);
  };
  return { writes, find: async () => found, create: write, update: write, delete: remove };
}

test.each([
  [undefined, "1", "has been deleted"],
  [stored, "0", "has changed"],
  [stored, undefined, "already exists"],
  [fromGit, "1", "Change it in git"],
])("neither a save nor a deletion touches a policy that is not the one opened (%#)", async (found, revision, why) => {
  const client = clientWith(found);
  const refusal = { status: 409, message: expect.stringContaining(why) };
  await expect(savePolicy(client, POLICIES, policy, { ...signature, revision })).rejects.toMatchObject(refusal);
  await expect(deletePolicy(client, POLICIES, { name: "a" }, { ...signature, revision })).rejects.toMatchObject(
    refusal,
  );
  expect(client.writes).toEqual([]);
});

test("a text cannot rename the policy that was opened", () => {
  const request = { cluster: "c", text: JSON.stringify(policy) };
  expect(() => draftIn({ ...request, name: "b" })).toThrow("cannot be renamed");
  expect(draftIn({ ...request, name: "a" }).draft).toEqual(policy);
});

test("a deletion is signed first, and takes only the revision that was signed", async () => {
  const client = clientWith(stored);
  await deletePolicy(client, POLICIES, { name: "a" }, { ...signature, revision: "1" });
  expect(deletionSignature(client.writes[0].metadata, now())).toEqual(signature);
  expect(client.writes[1]).toEqual({ preconditions: { uid: "u", resourceVersion: "2" } });
});

test("a deletion that failed is not blamed for a later one", async () => {
  const client = clientWith(stored, new KubeError(403, "Forbidden"));
  await expect(deletePolicy(client, POLICIES, { name: "a" }, { ...signature, revision: "1" })).rejects.toThrow(
    "Forbidden",
  );
  const [noted, cleaned] = client.writes.map(({ metadata }) => metadata);
  const old = withDeletionNote(stored.metadata, signature, new Date(Date.now() - 3600_000));
  for (const metadata of [cleaned, old, signed(noted, signature)])
    expect(deletionSignature(metadata, now())).toBeUndefined();
});
