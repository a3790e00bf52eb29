import { describe, expect, test } from "vitest";
import { defaultReleaseName } from "@/lib/fleet/release-name";
import { GATE_NAME, upgradesPath } from "@/lib/holds/webhook-names";
import { agentUpgradePlans } from "@/lib/plan/hazards/agent-upgrade";
import { cluster, object, PROD, release, workload } from "../pending/world.fixture";
import { agent, app, KEPT, rancher, reportOn, sourceOn, threatsIn } from "./version.fixture";
import { versionReport } from "./version-report";

const LONG = "a-bundle-with-a-name-that-is-longer-than-fifty-three-characters";
const PENDING = { status: "pending-install", ...KEPT };
const stray = (record) => {
  const server = workload("Deployment", "shop/stray");
  return { objects: [release("shop/stray", [server], record), server] };
};
const one = (name, options) => ({ apps: [app(name, options)] });

describe("a new agent", () => {
  test.each([
    ["v0.15.6", "0.16.0", one(LONG), `will shortened-name-disowned ${LONG}`],
    ["v0.15.6", "0.16.0", one("my.app"), "will shortened-name-disowned my.app"],
    ["v0.15.6", "0.16.0", { ...one(LONG), unread: true }, `will shortened-name-disowned ${LONG}`],
    [
      "v0.15.6",
      "0.16.0",
      { ...one(LONG), on: cluster("prod-1", undefined, { paused: true }) },
      `may shortened-name-disowned ${LONG}`,
    ],
    ["v0.15.6", "0.16.0", one(LONG, { record: KEPT }), undefined],
    ["v0.15.6", "0.16.0", one(LONG, { releaseName: "short" }), undefined],
    ["v0.15.6", "0.16.0", { ...one(LONG), objects: [agent("v0.15.5")] }, undefined],
    ["v0.15.6", "0.16.1", one(LONG), undefined],
    ["v0.15.5", "0.16.0", one(LONG), undefined],
    ["v0.15.5", "0.16.1", one(LONG), undefined],
    ["v0.15.5", "0.16.1", one("my.app", { installedAs: "my.app" }), "will full-name-disowned my.app"],
    ["v0.15.5", "0.16.0", one("my.app", { installedAs: "my.app" }), undefined],
    ["v0.5.1", "0.5.3", one("my.app", { installedAs: "my.app" }), "may release-name-changed my.app"],
    ["v0.5.1", "0.5.2", one("my.app", { installedAs: "my.app" }), undefined],
    ["v0.3.4", "0.3.5", one("b".repeat(53)), `may release-name-changed ${"b".repeat(53)}`],
    [
      "v0.5.1",
      "0.5.2",
      one(LONG, { installedAs: defaultReleaseName(LONG, "v0.5.1") }),
      `will long-name-uninstallable ${LONG}`,
    ],
    ["v0.5.1", "0.5.2", one(LONG, { releaseName: "short" }), undefined],
    ["v0.13.1", "0.13.2", one("shop", { record: PENDING }), "will pending-install shop"],
    [
      "v0.13.10",
      "0.14.3",
      one("shop", { record: PENDING, deployed: { spec: { paused: true } } }),
      "may pending-install shop",
    ],
    ["v0.13.10", "0.14.3", { ...one("shop"), unread: true }, "may pending-install"],
    ["v0.13.10", "0.14.3", one("shop"), undefined],
    ["v0.13.1", "0.14.4", one("shop", { record: PENDING }), undefined],
    ["v0.13.9", "0.14.3", one("shop", { record: PENDING }), undefined],
    ["v0.14.10", "0.15.0", stray({ status: "superseded" }), "will unfinished-strays stray"],
    ["v0.14.10", "0.15.0", stray({ status: "superseded", ...KEPT }), undefined],
    ["v0.14.10", "0.15.0", stray(), undefined],
    ["v0.14.10", "0.15.0", one("shop", { record: { status: "pending-upgrade" } }), undefined],
  ])("%s to %s, case %#", async (from, to, world, threat) => {
    expect(threatsIn(await reportOn(from, to, world))).toEqual(threat ? [threat] : []);
  });

  // The controller has the new version by the time that an agent's upgrade is planned.
  test.each([
    ["v0.15.6", "v0.16.0", ["shortened-name-disowned outage"]],
    ["v0.15.6", "v0.16.1", []],
    ["v0.15.6", "v0.17.0", ["unknown-version unknown"]],
    ["v0.15.6", undefined, ["unknown-version unknown"]],
    ["v0.16.1", "v0.16.0", ["shortened-name-disowned outage", "unknown-version unknown"]],
    ["v0.17.0", "v0.17.0", []],
    [undefined, "v0.16.0", ["shortened-name-disowned outage", "unfinished-strays unknown"]],
  ])("on one cluster, %s to %s: %j", async (from, to, expected) => {
    const source = sourceOn(to ?? "latest", { ...one(LONG), objects: [agent(from)], unread: !from });
    const id = "fleet-default/prod-1";
    const plans = agentUpgradePlans(source.fleet(), id, await source.cluster(id).read(), to);
    expect(plans.map(({ cause, risk }) => `${cause.code} ${risk}`)).toEqual(expected);
    expect(plans.map((plan) => plan.cluster)).toEqual(expected.map(() => id));
  });
});

describe("a new controller", () => {
  const withheld = { targets: [{ ...PROD, doNotDeploy: true }, PROD], targetRestrictions: [PROD] };
  const handWritten = { targets: [PROD, { clusterName: "other" }], targetRestrictions: [PROD] };
  const shownAsEdge = (spec) => ({
    ...one("shop", spec),
    on: cluster("prod-1", { env: "prod", "management.cattle.io/cluster-display-name": "edge" }),
  });
  const notOnEdge = shownAsEdge({
    targets: [{ clusterName: "edge", doNotDeploy: true }, PROD],
    targetRestrictions: [PROD],
  });

  test.each([
    ["v0.11.4", "0.12.1", one("shop", withheld), "will untargeted-leftovers shop"],
    ["v0.11.4", "0.12.1", one("shop"), undefined],
    ["v0.11.4", "0.12.1", one("shop", { ...withheld, record: KEPT }), undefined],
    ["v0.11.4", "0.12.0", one("shop", withheld), undefined],
    ["v0.12.1", "0.12.2", one("shop", withheld), undefined],
    ["v0.13.4", "0.13.5", one("shop"), "may failed-update-deletes"],
    ["v0.13.4", "0.13.5", one("shop", { record: KEPT }), undefined],
    ["v0.13.4", "0.13.9", one("shop"), undefined],
    ["v0.13.5", "0.13.6", one("shop"), undefined],
    ["v0.14.1", "0.14.2", notOnEdge, "will display-names-matched shop"],
    ["v0.14.1", "0.16.1", notOnEdge, "will display-names-matched shop"],
    ["v0.14.0", "0.14.1", notOnEdge, undefined],
    ["v0.13.9", "0.14.1", shownAsEdge({ targets: [{ clusterName: "edge" }] }), "will display-names-unmatched shop"],
    ["v0.13.9", "0.14.2", shownAsEdge({ targets: [{ clusterName: "edge" }] }), undefined],
    ["v0.13.1", "0.16.1", one("shop", handWritten), "will customizations-stop-selecting shop"],
    ["v0.15.5", "0.15.6", one("shop", handWritten), undefined],
    [
      "v0.15.5",
      "0.16.1",
      one("shop", { targets: [{ clusterName: "other" }, PROD], targetRestrictions: [PROD] }),
      undefined,
    ],
    ["v0.15.5", "0.16.1", one("shop", { targets: [{ clusterName: "other" }] }), undefined],
  ])("%s to %s, case %#", async (from, to, world, threat) => {
    expect(threatsIn(await reportOn(from, to, world))).toEqual(threat ? [threat] : []);
  });

  test("a version newer than the table is unknown, and what it crosses still applies", async () => {
    const source = sourceOn("v0.15.5", { ...one("shop", handWritten), management: [rancher("v2.14.4")] });
    const report = await versionReport(source, { product: "rancher", version: "2.16.0" });
    expect(threatsIn(report)).toEqual(["will customizations-stop-selecting shop", "may unknown-version"]);
    expect(report.fleet).toEqual({ from: "v0.15.5" });
    expect(report.unknowns).toEqual([expect.stringMatching(/newer than .* Only the gate can hold deletions/)]);
  });
});

describe("protection", () => {
  const webhook = (kind, path) =>
    object(kind, GATE_NAME, {
      apiVersion: "admissionregistration.k8s.io/v1",
      webhooks: [{ clientConfig: { service: { path } } }],
    });
  const gate = (holdAgents) => [
    webhook("ValidatingWebhookConfiguration"),
    webhook("MutatingWebhookConfiguration", upgradesPath(holdAgents)),
  ];
  const apps = [
    app(LONG),
    app("kept", { record: KEPT }),
    app("requested", { deployed: { options: { keepResources: true } } }),
    app("stuck", { record: { status: "uninstalling", ...KEPT } }),
  ];

  test.each([
    ["no gate", [], [LONG, "requested", "stuck"], false],
    ["the gate", gate(false), [LONG, "stuck"], false],
    ["a gate that holds agents", gate(true), ["stuck"], true],
  ])("with %s", async (_, management, bundles, holds) => {
    const { unprotected, findings } = await reportOn("v0.15.6", "0.16.0", { apps, management });
    expect(unprotected.map(({ bundle }) => bundle).sort()).toEqual(bundles);
    expect(findings.map((finding) => finding.gate.holds)).toEqual([holds]);
  });

  test("#5406, rancher/backup-restore-operator#74: with the gate too, it says where only keepResources would help", async () => {
    const { notes } = await reportOn("v0.15.4", "0.15.5", { apps: apps.slice(1, 3), management: gate(true) });
    expect(notes).toEqual([expect.stringMatching(/stale cache .* missing from 1 release on fleet-default\/prod-1/)]);
  });

  test.each([
    [[], false],
    [gate(false), true],
  ])("a deletion on the management cluster is held only by an installed gate, case %#", async (management, holds) => {
    const { findings } = await reportOn("v0.13.4", "0.13.5", { ...one("shop"), management });
    expect(findings.map((finding) => finding.gate.holds)).toEqual([holds]);
  });

  test("an agent that moves to another namespace uninstalls nothing", async () => {
    const on = { ...cluster("prod-1"), status: { namespace: "cluster-prod-1", agent: { namespace: "fleet-system" } } };
    const { risk, notes } = await reportOn("v0.3.5", "0.3.6", { ...one("shop"), on });
    expect([risk, notes]).toEqual([
      "routine",
      [expect.stringContaining("out of fleet-system, nothing is uninstalled")],
    ]);
  });
});
