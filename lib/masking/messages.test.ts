import fc from "fast-check";
import { expect, test } from "vitest";
import { messageMasker, publicWordsIn } from "./messages";

const blind = messageMasker();

test.each([
  'cannot patch "web" with kind Deployment: Deployment.apps "web" is invalid: spec.selector: Invalid value: {…}: field is immutable',
  'Service "shop-api" is invalid: spec.ports[0].port: Invalid value: 0: must be between 1 and 65535, inclusive',
  "YAML parse error on shop/templates/worker.yaml: error converting YAML to JSON: yaml: line 12: did not find expected key",
  'template: shop/templates/app.yaml:3:14: executing "shop/templates/app.yaml" at <.Values.db.host>: nil pointer evaluating interface {}.host',
  'resource mapping not found for name: "shop" namespace: "" from "": no matches for kind "Widget" in version "example.com/v1" ensure CRDs are installed first',
  "chart requires kubeVersion: >=1.99.0 which is incompatible with Kubernetes v1.34.3",
  "pre-upgrade hooks failed: timed out waiting for the condition",
  'admission webhook "validate.kyverno.svc-fail" denied the request',
  'secret "db-login" not found',
  "0/3 nodes are available: 3 Insufficient cpu.",
  "Deployment does not have minimum availability., Available: 0/1",
])("what quotes no value is shown whole, although nothing is known: %s", (message) => {
  expect(blind(message)).toBe(message);
});

test.each([
  ['spec.type: Unsupported value: "hunter2": supported values: "ClusterIP"', "hunter2"],
  ["execution error at (shop/templates/a.yaml:1:3): cannot use swordfish here", "swordfish"],
  ['Invalid value: "correct horse battery staple"', "horse"],
  ['Invalid value: "secret-value"', "secret-value"],
  ['Invalid value: "SecretToken"', "SecretToken"],
  ["invalid value 4111-1111-1111-1111", "1111"],
  ["invalid value 4111.1111.1111.1111", "1111"],
  ["cannot parse 90210733", "9021"],
  ["cannot parse a$b!c#1", "a$b"],
  ["cannot parse Root@#$", "Root"],
  ['Invalid value: "@#$%^&"', "#$"],
  ['patch: Invalid value: "{\\"data\\":{\\"key\\":\\"open\\"}}": cannot convert', "open"],
  ["cannot use map[user:root] as a string", "root"],
  ["dial postgres://app:open@db/app failed", "open"],
  ["failed with password=default", "default"],
])("a value is hidden, although nothing is known: %s", (message, value) => {
  expect(blind(message)).not.toContain(value);
  expect(blind(message)).toMatch(/\(hidden\)|\{…\}/);
  expect(blind(blind(message))).toBe(blind(message));
});

test("no generated password is shown, wherever an error has it", () => {
  const places = fc.constantFrom(
    (it) => `Invalid value: ${JSON.stringify(it)}: must be a valid name`,
    (it) => `error calling fail: ${it} is too short`,
    (it) => `exec: --key=${it}`,
  );
  const check = (password, place) => void expect(blind(place(password))).not.toContain(password.slice(0, 8));
  fc.assert(fc.property(fc.stringMatching(/^[A-Za-z]\d[!-~]{8,20}$/), places, check), { seed: 1, numRuns: 300 });
});

test("public names are shown, but not one that is a secret", () => {
  const publicWords = publicWordsIn(["shop-api", "Set a licence first", "wordpress"]);
  const masked = messageMasker({ publicWords, secrets: ["wordpress"] });
  expect(masked("release shop-api failed: Set a licence first, not wordpress")).toBe(
    "release shop-api failed: Set a licence first, not (hidden)",
  );
});

test("where all secrets are known, only they and their pieces are hidden", () => {
  const masked = messageMasker({ secrets: ["Tr0ub4dor-horse", "k9z", "log: failed"], knowsAll: true });
  expect(masked("Kyverno failed: TR0UB4DOR, k9z and VHIwdWI0ZG9yLWhvcnNl offend acme")).toBe(
    "Kyverno failed: (hidden), (hidden) and (hidden) offend acme",
  );
});
