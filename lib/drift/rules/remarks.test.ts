import { expect, test } from "vitest";
import { Fleet } from "@/lib/fleet/fleet";
import { LABEL } from "@/lib/fleet/types";
import { remarksOn } from "./remarks";
import { deployment } from "./rules.fixture";

const ref = { apiVersion: "v1", kind: "Service", namespace: "shop", name: "web" };
const ON = { correctDrift: { enabled: true } };

const bundle = (name, spec = {}, status = {}, namespace = "cluster-prod-1") => ({
  apiVersion: "fleet.cattle.io/v1alpha1",
  kind: "BundleDeployment",
  metadata: {
    name,
    namespace,
    labels: { [LABEL.bundleName]: name, [LABEL.bundleNamespace]: "fleet-default", tier: name },
  },
  spec: { deploymentID: "one", ...spec },
  status: { appliedDeploymentID: "one", ...status },
});

const textOn = (deployment, situation = {}, others = []) =>
  remarksOn({
    deployment,
    fleet: new Fleet([deployment, ...others]),
    ref,
    isFalseAlarm: false,
    isReported: true,
    ...situation,
  })
    .map(({ tone, text }) => `${tone}: ${text}`)
    .join("\n");

const notReady = (message) => ({ conditions: [{ type: "Ready", status: "False", message }] });

test.each([
  [{}, {}, { isFalseAlarm: true }, /^$/],
  [ON, {}, { isFalseAlarm: true, revision: 412 }, /^warning: correctDrift will loop.*revision 412\.$/],
  [ON, { modifiedStatus: [{ ...ref, missing: true }] }, { isFalseAlarm: true }, /will loop.*runs again/],
  [{ correctDrift: { enabled: true, force: true } }, {}, { isFalseAlarm: true }, /will loop.*force.*replaces/],
  [ON, notReady('service.v1 shop/web modified {"a":"cannot patch"}'), {}, /If this one stays.*force.*replaces/],
  [ON, notReady('cannot patch "web" with kind Service: hunter2'), {}, /but the correction is failing.*force.*replaces/],
  [ON, {}, { isReported: false }, /^warning: .*does not report this change/],
  [ON, { modifiedStatus: Array(10).fill({}) }, { isReported: false }, /^info: .*list is full/],
  [{ ...ON, paused: true }, {}, {}, /corrects nothing while the deployment is paused\.$/],
  [{ ...ON, offSchedule: true }, {}, { isFalseAlarm: true }, /outside its schedule\. After that, it will loop/],
])("with %j, status %j and %j", (spec, status, situation, expected) => {
  const text = textOn(bundle("web", spec, status), situation);
  expect(text).toMatch(expected);
  expect(text).not.toContain("hunter2");
});

test.each([
  ["v0.16.1", {}, /cannot roll back a bundle with no Helm options.*it will loop/],
  ["v0.16.1", { helm: {} }, /will loop.*again and again/],
  ["v0.13.7", { helm: {} }, /will loop.*whenever one of its objects changes/],
])("on Fleet %s with options %j", (version, options, expected) => {
  const controller = deployment({ containers: [{ image: `rancher/fleet:${version}` }] }, "fleet-controller");
  expect(textOn(bundle("web", { ...ON, options }), { isFalseAlarm: true }, [controller])).toMatch(expected);
});

test("bundles that depend on a Modified one are named, as waiting or as bound to wait", () => {
  const byName = { dependsOn: [{ name: "web" }] };
  const others = [
    bundle("waiting", { ...byName, deploymentID: "two" }),
    bundle("selecting", { dependsOn: [{ selector: { matchLabels: { tier: "web" } } }] }),
    bundle("tolerant", { dependsOn: [{ name: "web", acceptedStates: ["Ready", "Modified"] }] }),
    bundle("unrelated", { dependsOn: [{ name: "database" }, {}] }),
    bundle("elsewhere", byName, {}, "cluster-prod-2"),
  ];
  expect(textOn(bundle("web"), {}, others)).toMatch(/^warning: .*: waiting\.\ninfo: .*next change: selecting\.$/);
  expect(textOn(bundle("web"), { isReported: false }, others)).toBe("");
});
