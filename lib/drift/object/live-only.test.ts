import { describe, expect, test } from "vitest";
import {
  APP,
  app,
  base64,
  deployment,
  OWN_APP,
  object,
  owned,
  POD,
  pod,
  secret,
  service,
  verdicts,
  webhooks,
} from "./objects.fixture";

const check = (_, desired, live, expected) => expect(verdicts(desired, live)).toEqual(expected);
const sidecar = { name: "proxy", image: "proxy:1", imagePullPolicy: "IfNotPresent" };
const withSidecar = pod({ containers: [{ name: "app", image: "app:1" }, sidecar] });
const OWN_SIDECAR = `${POD}/containers/k:{"name":"proxy"}/name`;
const annotated = (annotations) => deployment({}, { annotations });
const strategy = (maxSurge) =>
  deployment({ strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge, maxUnavailable: "25%" } } });
const cronJob = (spec) => object("batch/v1 CronJob", { spec });

describe("by its owner", () => {
  test.each([
    [
      "a person's sidecar, as one addition",
      app(),
      owned(withSidecar, { "kubectl-edit": OWN_SIDECAR }),
      [`added ${POD}/containers/1 kubectl-edit`],
    ],
    [
      "an unknown program's sidecar",
      app(),
      owned(withSidecar, { mystery: OWN_SIDECAR }),
      [`added ${POD}/containers/1 mystery`],
    ],
    [
      "a sidecar from admission",
      app(),
      owned(withSidecar, { "helm Apply": `${OWN_APP}/name` }),
      [`controller ${POD}/containers/1`],
    ],
    [
      "a sidecar that the applier left",
      app(),
      owned(withSidecar, { "fleetagent Apply": OWN_SIDECAR }),
      [`drift ${POD}/containers/1 fleetagent`],
    ],
    [
      "an annotation that the applier left",
      annotated({}),
      owned(annotated({ a: "a" }), { "helm Apply": "/metadata/annotations/a" }),
      ["added /metadata/annotations/a helm"],
    ],
    [
      "a suspension",
      cronJob({}),
      owned(cronJob({ suspend: true }), { "kubectl-patch": "/spec/suspend" }),
      ["added /spec/suspend kubectl-patch"],
    ],
    [
      "a default that a person's update owns",
      cronJob({}),
      owned(cronJob({ suspend: false }), { "kubectl-replace": "/spec/suspend" }),
      ["equivalent /spec/suspend"],
    ],
    [
      "an older version's default",
      deployment(),
      owned(deployment({ revisionHistoryLimit: 2 }), { helm: "/spec/revisionHistoryLimit" }),
      ["equivalent /spec/revisionHistoryLimit"],
    ],
    [
      "an edit among defaults",
      deployment(),
      owned(strategy(3), { "kubectl-edit": "/spec/strategy/rollingUpdate/maxSurge" }),
      [
        "equivalent /spec/strategy/type",
        "added /spec/strategy/rollingUpdate/maxSurge kubectl-edit",
        "equivalent /spec/strategy/rollingUpdate/maxUnavailable",
      ],
    ],
    [
      "a probe, with the defaults inside it",
      app(),
      owned(app({ livenessProbe: { exec: {}, periodSeconds: 10 } }), {
        "kubectl-edit": `${OWN_APP}/livenessProbe/exec`,
      }),
      [`added ${APP}/livenessProbe kubectl-edit`],
    ],
    [
      "a node port that a person chose",
      service({ ports: [{ port: 80 }] }),
      owned(service({ ports: [{ port: 80, nodePort: 30001 }] }), {
        "kubectl-edit": '/spec/ports/k:{"port":80,"protocol":"TCP"}/nodePort',
      }),
      ["added /spec/ports/0/nodePort kubectl-edit"],
    ],
    [
      "an annotation by what keeps the status",
      annotated({}),
      owned(annotated({ pool: "a" }), { balancer: "/metadata/annotations/pool", "balancer Update status": "/status" }),
      ["controller /metadata/annotations/pool balancer"],
    ],
    [
      "Rancher's own annotation beside an edit on its pages",
      deployment(),
      owned(annotated({ "field.cattle.io/publicEndpoints": "[]", note: "a" }), {
        rancher: ["/metadata/annotations/field.cattle.io~1publicEndpoints", "/metadata/annotations/note"],
      }),
      ["controller /metadata/annotations/field.cattle.io~1publicEndpoints", "added /metadata/annotations/note rancher"],
    ],
  ])("%s", check);

  test("the named applier replaces the usual ones", () => {
    const live = owned(withSidecar, { "helm Apply": OWN_SIDECAR });
    expect(verdicts(app(), live, { fieldManager: "fleetagent" })).toEqual([`added ${POD}/containers/1 helm`]);
  });
});

describe("without managedFields", () => {
  const account = (more) => object("v1 ServiceAccount", more);
  const retired = (more) => ({ ...webhooks(undefined, more), apiVersion: "admissionregistration.k8s.io/v1beta1" });
  const token = (data) => secret({ type: "kubernetes.io/service-account-token", data });
  const restarted = deployment({
    template: { metadata: { annotations: { "kubectl.kubernetes.io/restartedAt": "now" } } },
  });

  test.each([
    [
      "server metadata and status",
      deployment(),
      { ...deployment({}, { uid: "1", generation: 2 }), status: { replicas: 1 } },
      [],
    ],
    ["defaults, at their top", deployment(), strategy("25%"), ["equivalent /spec/strategy"]],
    [
      "Helm's bookkeeping",
      deployment(),
      annotated({ "meta.helm.sh/release-name": "a", "objectset.rio.cattle.io/id": "a" }),
      ["equivalent /metadata/annotations"],
    ],
    ["a restart", deployment({ template: {} }), restarted, ["equivalent /spec/template/metadata"]],
    ["an account's token", account(), account({ secrets: [{ name: "shop-token-x7k2p" }] }), ["controller /secrets"]],
    [
      "an account's pull secret",
      account(),
      account({ imagePullSecrets: [{ name: "mine" }] }),
      ["added /imagePullSecrets/0"],
    ],
    ["a token's data", token(), token({ token: base64("a") }), ["controller /data/token"]],
    [
      "a retired version's defaults",
      retired({}),
      retired({ admissionReviewVersions: ["v1beta1"], timeoutSeconds: 30 }),
      ["equivalent /webhooks/0/admissionReviewVersions", "equivalent /webhooks/0/timeoutSeconds"],
    ],
    ["arguments", app(), app({ args: ["a"] }), [`added ${APP}/args`]],
    ["the host's network", pod({}), pod({ hostNetwork: true }), [`added ${POD}/hostNetwork`]],
    ["a value that is not the default", pod({}), pod({ dnsPolicy: "None" }), [`added ${POD}/dnsPolicy`]],
    ["a container", app(), withSidecar, [`added ${POD}/containers/1`]],
    ["an env entry", app(), app({ env: [{ name: "A" }] }), [`added ${APP}/env/0`]],
    ["a label", deployment({}, { labels: {} }), deployment({}, { labels: { a: "a" } }), ["added /metadata/labels/a"]],
    ["a data key", secret({}), secret({ data: { a: base64("a") } }), ["added /data/a"]],
  ])("%s", check);
});
