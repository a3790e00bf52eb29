import { describe, expect, test } from "vitest";
import { compareObjects } from "./compare";
import { owned, verdicts, widget, widgetSchema } from "./objects.fixture";

const TEXT = { type: "string" };
const STEP = { type: "object", properties: { name: TEXT, mode: { ...TEXT, default: "auto" }, note: TEXT } };
const schema = widgetSchema({
  paused: { type: "boolean" },
  enabled: { type: "boolean", default: true },
  host: TEXT,
  size: { "x-kubernetes-int-or-string": true, pattern: "^[0-9]+([KMGTPE]i|[numkMGTPE])?$" },
  steps: { type: "array", items: STEP },
  free: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
});
const rewritten = (spec, ...paths) =>
  owned(widget(spec), { manager: ["/metadata/finalizers", ...paths], "manager Update status": "/status" });
const [a, b] = [{ name: "a" }, { name: "b" }];

describe("with its CRD", () => {
  test.each([
    [
      "a default inside a list",
      { steps: [a] },
      widget({ steps: [{ ...a, mode: "auto" }] }),
      ["equivalent /spec/steps/0/mode"],
    ],
    [
      "an addition inside a list",
      { steps: [a] },
      widget({ steps: [{ ...a, note: "x" }] }),
      ["drift /spec/steps/0/note"],
    ],
    [
      "a webhook's default inside a list",
      { steps: [a] },
      owned(widget({ steps: [{ ...a, note: "x" }] }), { "helm Apply": "/spec/steps" }),
      ["controller /spec/steps/0/note"],
    ],
    ["a null that is dropped", { host: null }, widget({}), ["equivalent /spec/host"]],
    ["a null that is defaulted", { enabled: null }, widget({ enabled: true }), ["equivalent /spec/enabled"]],
    ["a lost false", { paused: false }, widget({}), ["drift /spec/paused"]],
    ["a lost empty list", { steps: [] }, widget({}), ["drift /spec/steps"]],
    ["a lost field that the schema leaves open", { free: { x: 1 } }, widget({ free: {} }), ["drift /spec/free/x"]],
    ["a quantity", { size: "1000m" }, widget({ size: "1" }), ["equivalent /spec/size"]],
    ["text that looks like a quantity", { host: "1000m" }, widget({ host: "1" }), ["drift /spec/host"]],
    ["a false that the operator dropped", { paused: false }, rewritten({}), ["equivalent /spec/paused"]],
    ["a true that is gone after the operator wrote", { paused: true }, rewritten({}), ["drift /spec/paused"]],
    [
      "a false that fell back to the default",
      { enabled: false },
      rewritten({ enabled: true }, "/spec/enabled"),
      ["drift /spec/enabled manager"],
    ],
    [
      "a false that is gone though the operator wrote only status",
      { paused: false },
      owned(widget({}), { "manager Update status": "/status" }),
      ["drift /spec/paused"],
    ],
    ["a field that the operator added", {}, rewritten({ host: "x" }, "/spec/host"), ["controller /spec/host manager"]],
    [
      "a field that the operator filled",
      { host: "" },
      rewritten({ host: "x" }, "/spec/host"),
      ["controller /spec/host manager"],
    ],
    [
      "a field that a script added",
      {},
      owned(widget({ host: "x" }), { "python-requests": "/spec/host" }),
      ["added /spec/host python-requests"],
    ],
    [
      "a list that the operator sorted",
      { steps: [b, a] },
      rewritten({ steps: [a, b] }, "/spec/steps"),
      ["controller /spec/steps manager"],
    ],
    [
      "a list that a person sorted",
      { steps: [b, a] },
      owned(widget({ steps: [a, b] }), { kubectl: "/spec/steps" }),
      ["drift /spec/steps kubectl"],
    ],
  ])("%s", (_, spec, live, expected) => expect(verdicts(widget(spec), live, { schema })).toEqual(expected));

  test("a pruned field is an error in the manifest, not drift", () => {
    expect(compareObjects(widget({ hots: "x" }), widget({}), { schema })).toMatchObject([
      { path: "/spec/hots", verdict: "equivalent", reason: expect.stringContaining("error in the manifest") },
    ]);
  });
});

describe("without its CRD", () => {
  const keyed = { "helm Apply": '/spec/parts/k:{"name":"a"}/name', kubectl: '/spec/parts/k:{"name":"b"}/name' };

  test.each([
    [
      "keys from managedFields",
      { parts: [a] },
      owned(widget({ parts: [b, a] }), keyed),
      ["added /spec/parts/0 kubectl"],
    ],
    [
      "a set from managedFields",
      { tags: ["a", "b"] },
      owned(widget({ tags: ["b", "a"] }), { helm: '/spec/tags/v:"a"' }),
      ["equivalent /spec/tags"],
    ],
    ["a list with no known keys", { parts: [a, b] }, widget({ parts: [b, a] }), ["drift /spec/parts"]],
    [
      "a default that the applier's update owns",
      {},
      owned(widget({ mode: "auto" }), { helm: "/spec/mode" }),
      ["equivalent /spec/mode"],
    ],
    ["a list of objects, which is no default", {}, widget({ env: [a] }), ["added /spec/env/0"]],
    [
      "a quantity that the operator rewrote",
      { size: "1024Mi" },
      rewritten({ size: "1Gi" }, "/spec/size"),
      ["equivalent /spec/size"],
    ],
    ["a duration that was printed again", { renew: "90m" }, widget({ renew: "1h30m0s" }), ["equivalent /spec/renew"]],
    ["another duration", { renew: "90m" }, widget({ renew: "1h0m0s" }), ["drift /spec/renew"]],
  ])("%s", (_, spec, live, expected) => expect(verdicts(widget(spec), live)).toEqual(expected));
});
