import { expect, test } from "vitest";
import { compareObjects } from "@/lib/drift/object/compare";
import { KubeError } from "@/lib/kube/errors";
import { revertStepOf } from "./step";

const settings = (data, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "settings", namespace: "shop", ...metadata },
  data,
});

function stepOf({ state = "modified", desired, live, ignored, refusal, manifest = "" }) {
  const differences = (desired ? compareObjects(desired, live) : []).map((one) =>
    one.path === ignored ? { ...one, verdict: "ignored" } : one,
  );
  const target = {
    client: { patch: () => Promise.reject(new KubeError(422, refusal)), create: async () => ({}) },
    record: { namespace: "shop", name: "shop", manifest },
    inspected: { ref: live, desired, live, differences, judgements: [{ state }] },
    secrets: { paths: [], fromSecrets: [], credentials: [] },
  };
  return revertStepOf(target, undefined);
}

test("an orphan is deleted only if it is surely this release's, and surely not declared", async () => {
  const orphan = (release, manifest) =>
    stepOf({ state: "extra", live: settings({}, { annotations: { "meta.helm.sh/release-name": release } }), manifest });
  expect(await orphan("shop")).toMatchObject({ how: "delete" });
  await expect(orphan("billing")).rejects.toThrow("another Helm release");
  await expect(orphan("shop", "kind: [ConfigMap")).rejects.toThrow("cannot be parsed");
});

const EDITED = { desired: settings({ mode: "a", size: "1" }), live: settings({ mode: "b", size: "2" }) };

test("a replacement also lists what an ignore rule hides, since that goes too", async () => {
  const refusal = 'ConfigMap "settings" is invalid: data: Forbidden: field is immutable when `immutable` is set';
  expect(await stepOf({ ...EDITED, ignored: "/data/size", refusal })).toMatchObject({
    how: "replace",
    changes: ["key mode: b → a", "key size: 2 → 1"],
  });
});

test("a word in a name does not turn a refused patch into a replacement", async () => {
  const refusal = 'ConfigMap "immutable-store" is invalid: data: Too long';
  await expect(stepOf({ ...EDITED, refusal })).rejects.toThrow("Too long");
});

test("a revert that would write nothing is refused", async () => {
  const sides = { desired: settings({ mode: "a" }), live: settings({ mode: "b" }) };
  await expect(stepOf({ ...sides, state: "not-owned", ignored: "/data/mode" })).rejects.toThrow("None of its fields");
});
