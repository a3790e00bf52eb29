import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/base/time";
import { selfSigned } from "./certificate";
import { holding, renewalStep, sharedIn } from "./shared-certificate";

const HOSTS = ["holdfast-gate.holdfast.svc"];
const [serving, next] = await Promise.all([1, 2].map(() => selfSigned(HOSTS, 365 * DAY_MS)));

test.each([
  ["a young certificate stays", { day: 200 }, undefined],
  ["an old one gets a successor", { day: 250 }, "make-next"],
  ["so does one for other names", { day: 1, hosts: ["elsewhere.svc"] }, "make-next"],
  ["the successor waits until it is trusted", { day: 250, next }, undefined],
  ["and is then served", { day: 250, next, isTrusted: true }, "serve-next"],
  ["it does not wait behind one that has expired", { day: 366, next }, "serve-next"],
])("%s", (_, { day, hosts = HOSTS, next, isTrusted = false }, step) => {
  expect(renewalStep({ serving, next, trusted: "" }, hosts, Date.now() + day * DAY_MS, isTrusted)).toBe(step);
});

test("a Secret keeps no key but those in use", () => {
  const staged = holding({}, { serving, next, trusted: "both" });
  expect(sharedIn(staged)).toEqual({ serving, next, trusted: "both" });
  expect(Object.keys(holding(staged, { serving: next, trusted: "both" }).data)).toEqual([
    "tls.crt",
    "tls.key",
    "ca.crt",
  ]);
});
