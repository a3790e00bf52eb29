import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { recordsOf } from "@/lib/holds/lookups";
import { effectOf } from "@/lib/server/dashboard/policy/effect";
import { DEFAULT_TERMS, termsOf } from "./terms";
import { policyIn, textOf } from "./text";

const HEAD = "apiVersion: holdfast.internal/v1alpha1\nkind: GatePolicy\nmetadata: { name: default }\n";

test("the text for a workspace with no policy says what holds there, and so does a stored one", () => {
  const policy = policyIn(textOf("team", undefined), "team");
  expect(termsOf(policy)).toEqual(DEFAULT_TERMS);
  expect(policyIn(textOf("team", policy), "team")).toEqual(policy);
});

test("the manual's example means what the manual says, and a pattern that matches nothing is called out", () => {
  const [, example] = readFileSync("docs/reference/policy.md", "utf8").match(/```yaml\n(.*?)```/s);
  const workspace = {
    terms: DEFAULT_TERMS,
    clusters: ["fleet-default/prod-1"],
    releases: ["longhorn-system/longhorn"],
    holds: [],
  };
  expect(effectOf(termsOf(policyIn(example, "fleet-default")), workspace, recordsOf([], []))).toMatchObject({
    meaning: [
      "For longhorn-system/* on any cluster, even a routine change needs approval.",
      "For any release on dev-*, data loss or an unknown risk needs approval.",
      "For the rest, data loss, an outage or an unknown risk needs approval.",
      "It takes two different users to approve data loss.",
      "An approval lasts 240 minutes.",
      "An approval of data loss waits 30 seconds, in which it can be blocked.",
      "A recovery point is kept for 7 days.",
    ],
    warnings: ["dev-* matches none of the workspace's clusters now."],
  });
});

test.each([
  ["spec: { observeonly: true }", 'spec. Unrecognized key: "observeonly"'],
  ['spec: { observeOnly: "false" }', "spec.observeOnly"],
  ["spec: { hold: [dataloss] }", "spec.hold[0]. A risk is one of data-loss, outage, unknown"],
  ["spec: { hold: [outage] }", "must have data-loss too"],
  ["spec: { hold: }", "spec.hold"],
  ["spec: { rules: [{ hold: [] }] }", "spec.rules[0]. Give its clusters, a clusterSelector or its releases"],
  ["spec: { rules: [{ clusters: [a] }] }", "spec.rules[0].hold"],
  ["spec: { rules: [{ cluster: [a], hold: [] }] }", 'Unrecognized key: "cluster"'],
  ["spec: { alwaysHold: [{ clusters: [] }] }", "An empty list matches nothing"],
  ["spec: { alwaysHold: [{ clusters: [team/a] }] }", "without its workspace"],
  ["spec: { alwaysHold: [{ releases: [/.*/] }] }", "with * for any characters"],
  [`spec: { alwaysHold: [{ releases: [${"a".repeat(129)}] }] }`, "at most 128 characters"],
  [`spec: { alwaysHold: [${"{ releases: [a] },".repeat(51)}] }`, "at most 50 entries"],
  ["spec: { approvalMinutes: 1h }", "spec.approvalMinutes. Give a whole number from 1 to 10080"],
  ["spec: { approvalMinutes: 0 }", "from 1 to 10080"],
  ["alwaysHold: []", "The field alwaysHold is not allowed at the top level. Move it under spec"],
  ["spec: [", "line 4 is not valid YAML"],
  [`---\n${HEAD}`, "exactly one object"],
])("%s is refused", (text, fault) => expect(() => policyIn(HEAD + text, "team")).toThrow(fault));

test("a policy of another name or workspace is refused", () => {
  expect(() => policyIn(HEAD.replace("default", "strict"), "team")).toThrow("metadata.name is default");
  expect(() => policyIn(textOf("other", undefined), "team")).toThrow("this workspace, team");
});
