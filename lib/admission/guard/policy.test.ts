import { expect, test } from "vitest";
import { draftIn } from "@/lib/server/dashboard/guard/policy";
import { fits, listingOf, policyOf, rulesFor } from "./policy";

const of = (...specs) => policyOf(specs.map((spec, at) => ({ metadata: { name: `p${at}` }, spec })));

test.each([
  ["a.example.com", "a.example.com", true],
  ["a.example.com", "aXexample.com", false],
  ["/example/", "a.example.com", false],
  ["/.*\\.example\\.com/", "a.example.com", true],
  ["/.*\\.example\\.com/", "a.example.com.evil.io", false],
  ["/a|a.b/", "a.b", true],
  ["/(a+)+b/", "a".repeat(253), false],
])("%s against %s", (pattern, name, expected) => expect(fits(pattern, name)).toBe(expected));

test("a refusal in any policy wins over an allowance, and nothing wins over the guard's own removal", () => {
  const policy = of({ allowCrds: ["/.*/"] }, { refuseCrds: ["/.*\\.(io|internal)/"] });
  const names = ["a.io", "a.com", "attempts.holdfast.internal", "holds.holdfast.internal"];
  expect(names.map((name) => listingOf(policy, name).as)).toEqual(["refused", "allowed", "own", "refused"]);
});

test("a rule names a namespaced object with its namespace", () => {
  const policy = of({ rules: [{ refuse: "secrets", named: "shop/tls" }] });
  const count = (type, namespace) => rulesFor(policy, type, { namespace, name: "tls" }).length;
  expect([count("secrets", "shop"), count("secrets", "other"), count("configmaps", "shop")]).toEqual([1, 0, 0]);
});

test.each([
  [[], true],
  [[{ volumes: "uninstalls" }, {}], false],
  [[{ volumes: "uninstalls" }, { volumes: "anyone" }], true],
  [[{ volumes: "uninstalls" }, { typo: 1 }], true],
])("with %j, volumes are guarded from anyone: %s", (specs, expected) =>
  expect(of(...specs).guardsVolumes).toBe(expected),
);

test.each([
  [
    { allowCrds: ["*.example.com"] },
    'spec.allowCrds.0: "*.example.com" is not a valid name. Put a regular expression between',
  ],
  [{ refuseCrds: ["/a"] }, "is not a valid name"],
  [{ refuseCrds: ["Issuers.cert-manager.io"] }, "is not a valid name"],
  [{ refuseCrds: ["/(?=a)/"] }, "is not a valid regular expression"],
  [{ refuseCrds: ["/(a{1,30}){1,30}/"] }, "repeats too much"],
  [{ refuseCrds: [`/${"a".repeat(300)}/`] }, "is longer than 256"],
  [{ refuseCrds: Array(101).fill("a") }, "at most 100 entries"],
  [{ refuseCrds: "a.example.com" }, "spec.refuseCrds"],
  [{ rules: [{ refuse: "Deployment" }] }, "Name a resource by its plural and group"],
  [{ rules: [{ refuse: "secrets", while: ["pods"] }] }, "while"],
])("%j is refused, and no allowance stands beside it", (spec, message) => {
  const { problems, allowCrds } = of(spec, { allowCrds: ["a.example.com"] });
  expect([problems, allowCrds]).toEqual([[expect.stringContaining(message)], []]);
});

const CLEAN = `apiVersion: holdfast.internal/v1alpha1
kind: GuardPolicy
metadata:
  name: default
spec:
  allowCrds:
  refuseCrds:
    - /.*\\.longhorn\\.io/
`;

test.each([
  ["clean", CLEAN],
  ["with a byte-order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["between separators, with a comment", `---\n# Storage\n${CLEAN}---\n`],
])("a policy as typed, %s", (_, text) => {
  const { refuseCrds, problems } = policyOf([draftIn({ cluster: "c", text }).draft]);
  expect([refuseCrds, problems]).toEqual([[{ pattern: "/.*\\.longhorn\\.io/", policy: "default" }], []]);
});

test.each([
  [`${CLEAN}  rules: [`, "line 9"],
  [`${CLEAN}---\n${CLEAN}`, "exactly one object"],
  [
    CLEAN.replace("  refuseCrds:\n    -", "refuseCrds:\n  -"),
    "refuseCrds is not allowed at the top level. Move it under spec",
  ],
  ["", "exactly one object"],
])("a policy that cannot be read names the cause (%#)", (text, message) =>
  expect(() => draftIn({ cluster: "c", text })).toThrow(message),
);
