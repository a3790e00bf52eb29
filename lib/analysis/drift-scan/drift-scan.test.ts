import { describe, expect, test } from "vitest";
import { bundle, deployment, hook, object, ownedBy, release, workload } from "../pending/world.fixture";
import { labelled, ran, reportOf, reportOn, settings, statesOf, writtenBy } from "./drift.fixture";
import { driftExitStatus } from "./report";

const EDITED = { mode: "b" };
const MODE = { "f:data": { "f:mode": {} } };
const LABEL_FIELD = { "f:metadata": { "f:labels": { "f:objectset.rio.cattle.io/hash": {} } } };
const byHand = (name) => settings(name, EDITED, writtenBy("kubectl-edit", MODE));
const statesIn = async (one) => statesOf(await reportOf(one));

describe("beyond Fleet's list", () => {
  test("every edit is found, with its program, though Fleet lists ten and says Not Ready", async () => {
    const names = Array.from({ length: 14 }, (_, index) => `flag-${index}`);
    const { resources } = await reportOf({
      desired: [...names, "steady"].map((name) => settings(name)),
      live: [...names.map(byHand), settings("steady")],
      reports: names.slice(0, 10).map((name) => reportOn(settings(name), { patch: { data: { mode: "a" } } })),
      status: { ready: false, incompleteState: true },
    });
    expect(resources.map(({ name }) => name).sort()).toEqual(names.toSorted());
    expect(resources.filter(({ fleetReports }) => !fleetReports)).toHaveLength(4);
    expect(resources[0].differences).toMatchObject([
      { path: "/data/mode", verdict: "drift", desired: '"a"', live: '"b"', by: { manager: "kubectl-edit" } },
    ]);
  });

  test("an addition is listed, and is not drift", async () => {
    const live = settings("a", { mode: "a", debug: "on" }, writtenBy("kubectl-edit", { "f:data": { "f:debug": {} } }));
    const report = await reportOf({ desired: [settings("a")], live: [live] });
    expect(report.additions).toMatchObject([{ name: "a", differences: [{ path: "/data/debug", verdict: "added" }] }]);
    expect(driftExitStatus(report, false)).toBe(0);
  });

  test("a source in the place of an empty env value is drift", async () => {
    const app = (entry) =>
      labelled(workload("Deployment", "shop/app", { containers: [{ name: "main", env: [{ name: "A", ...entry }] }] }));
    const live = app({ valueFrom: { secretKeyRef: { name: "other", key: "a" } } });
    expect(await statesIn({ desired: [app({ value: "" })], live: [live] })).toEqual({ app: "modified" });
  });

  test("an object that only a finalizer still holds is drift", async () => {
    const live = settings("a", undefined, { deletionTimestamp: "2030-01-02T00:00:00Z" });
    expect(await statesIn({ desired: [settings("a")], live: [live] })).toEqual({ a: "modified" });
  });

  test("a report of Fleet's that no longer holds is a false alarm that needs no rule", async () => {
    const reports = [
      reportOn(settings("a"), { patch: { data: { mode: "a" } } }),
      reportOn(settings("b"), { missing: true }),
      reportOn(settings("c"), { delete: true }),
    ];
    const both = [settings("a"), settings("b")];
    const { falseAlarms, resources } = await reportOf({ desired: both, live: both, reports });
    expect(resources).toEqual([]);
    expect(falseAlarms.map(({ reason, snippet }) => [/out of date/.test(reason), snippet])).toEqual(
      Array(3).fill([true, undefined]),
    );
  });

  test("a rule hides an edit or an absence as it does from Fleet, and no other", async () => {
    const target = { apiVersion: "v1", kind: "ConfigMap", namespace: "shop" };
    const comparePatches = [
      { ...target, name: "a", jsonPointers: ["/data/mode"] },
      { ...target, name: "^(b|c)$", operations: [{ op: "ignore" }] },
    ];
    const desired = ["a", "b", "c", "d"].map((name) => settings(name));
    expect(await statesIn({ desired, live: ["a", "c"].map(byHand), options: { diff: { comparePatches } } })).toEqual({
      c: "modified",
      d: "missing",
    });
  });
});

describe("which revision is the measure", () => {
  const revision = (number, objects, more = {}) => release("shop/shop", objects, { revision: number, ...more });
  const first = (status = "superseded") => revision(1, [settings("a"), settings("b"), settings("dropped")], { status });
  const next = [settings("a", EDITED), settings("b", EDITED), settings("new")];

  test("one that Fleet has deployed and not yet reported", async () => {
    expect(await statesIn({ records: [first(), revision(2, next)], live: next })).toEqual({});
  });

  test.each(["failed", "pending-upgrade"])(
    "what a %s upgrade got to is no drift, and an edit still is",
    async (status) => {
      const records = [first("deployed"), revision(2, next, { status })];
      expect(await statesIn({ records, live: [next[0], settings("b"), next[2], settings("dropped")] })).toEqual({});
      expect(await statesIn({ records, live: [settings("a", { mode: "c" })] })).toEqual({
        a: "modified",
        b: "missing",
        ...(status === "failed" && { dropped: "unknown" }),
      });
    },
  );

  test("each of several failed upgrades counts, and Fleet's report of one is explained", async () => {
    const records = [1, 2, 3].map((number) =>
      revision(number, [settings("a", { mode: `v${number}` })], { status: number > 1 ? "failed" : "deployed" }),
    );
    const reports = [reportOn(settings("a"), { patch: { data: { mode: "v1" } } })];
    expect(await statesIn({ records, live: [settings("a", { mode: "v2" })], reports })).toEqual({ a: "false-alarm" });
  });

  test("an edit to a key that a failed upgrade dropped is drift", async () => {
    const records = [revision(1, [settings("a")]), revision(2, [settings("a", {})], { status: "failed" })];
    expect(await statesIn({ records, live: [byHand("a")] })).toEqual({ a: "modified" });
  });

  test("a rollback by hand is drift", async () => {
    const info = { status: "deployed", description: "Rollback to 1" };
    const records = [
      revision(2, [settings("a", EDITED)], { status: "superseded" }),
      revision(3, [settings("a")], { info }),
    ];
    expect(await statesIn({ records, live: [settings("a")], status: { release: "shop/shop:2" } })).toEqual({
      a: "modified",
    });
  });
});

describe("extra objects", () => {
  const upgraded = (dropped) => [
    release("shop/shop", [settings("a"), dropped], { status: "superseded" }),
    release("shop/shop", [settings("a")], { revision: 2 }),
  ];

  test("one that an upgrade left behind, also of a kind that the chart no longer has", async () => {
    const service = labelled(object("Service", "shop/old"));
    expect(await statesIn({ records: upgraded(service), live: [settings("a"), service] })).toEqual({ old: "extra" });
  });

  test("a copy made by hand is extra, and another bundle's object is not", async () => {
    const copy = settings("copy", undefined, writtenBy("k9s", LABEL_FIELD));
    const live = [settings("a"), copy, labelled({ ...copy, metadata: { ...copy.metadata, name: "theirs" } }, "other")];
    expect(await statesIn({ desired: [settings("a")], live })).toEqual({ copy: "extra" });
  });

  test("without managedFields, one with Helm's marks is extra, and any other unknown", async () => {
    const helms = settings("helms", undefined, { annotations: { "meta.helm.sh/release-name": "shop" } });
    const live = [
      settings("a"),
      helms,
      settings("other"),
      settings("child", undefined, writtenBy("operator", LABEL_FIELD)),
    ];
    expect(await statesIn({ desired: [settings("a")], live })).toEqual({ helms: "extra", other: "unknown" });
  });

  test("one that Fleet reports is extra also when no revision on record has its label", async () => {
    expect(await statesIn({ live: [settings("old")], reports: [reportOn(settings("old"), { delete: true })] })).toEqual(
      { old: "extra" },
    );
  });

  test("one that Helm kept on purpose is Fleet's false alarm", async () => {
    const kept = settings("kept", undefined, { annotations: { "helm.sh/resource-policy": "keep" } });
    const world = { records: upgraded(kept), live: [settings("a"), kept] };
    expect(await statesIn(world)).toEqual({});
    expect(await statesIn({ ...world, reports: [reportOn(kept, { delete: true })] })).toEqual({ kept: "false-alarm" });
  });
});

describe("hooks", () => {
  const account = (value, metadata) =>
    object("ServiceAccount", "shop/some-operator", { metadata: { labels: { foo: value }, ...metadata } });
  const FOO = { "f:metadata": { "f:labels": { "f:foo": {} } } };
  const job = hook(workload("Job", "shop/migrate"), ["pre-install"], { ...ran, delete_policies: ["hook-succeeded"] });
  const onlyHooks = {
    hooks: [hook(account("bar"), ["pre-install", "pre-upgrade"], ran), job, hook(workload("Job", "shop/farewell"))],
  };

  test.each([
    ["untouched", [account("bar")], {}],
    ["edited", [account("baz")], { "some-operator": "modified" }],
    ["deleted", [], { "some-operator": "missing" }],
  ])("in a release with no manifest, one that stays is checked: %s", async (_, live, expected) => {
    const report = await reportOf({ record: onlyHooks, live });
    expect([statesOf(report), report.checked, report.unread]).toEqual([expected, 1, []]);
  });

  test("an install hook is held against the revision in which it ran", async () => {
    const [installed, rendered] = [hook(account("bar"), ["pre-install"], ran), hook(account("new"), ["pre-install"])];
    const second = release("shop/shop", [], { revision: 2, hooks: [rendered] });
    const records = [release("shop/shop", [], { status: "superseded", hooks: [installed] }), second];
    expect(await statesIn({ records, live: [account("bar")] })).toEqual({});
    expect(await statesIn({ records, live: [] })).toEqual({ "some-operator": "missing" });
    // Once that revision is purged, only its field manager tells an edit from the old value.
    expect(await statesIn({ records: [second], live: [account("bar")] })).toEqual({ "some-operator": "unknown" });
    expect(await statesIn({ records: [second], live: [account("bar", writtenBy("fleetagent", FOO))] })).toEqual({});
    expect(await statesIn({ records: [second], live: [account("bar", writtenBy("kubectl-label", FOO))] })).toEqual({
      "some-operator": "modified",
    });
  });
});

describe("unknown is never clean", () => {
  const desired = [settings("a")];

  test.each([
    ["its record is corrupt", [{ ...release("shop/shop", desired), data: { release: "" } }], /corrupt/],
    ["its only install failed", [release("shop/shop", desired, { status: "failed" })], /never deployed in full/],
    ["its record is gone", [], /no record/],
    ["it is being uninstalled", [release("shop/shop", desired, { status: "uninstalling" })], /uninstalling/],
    ["part of its manifest is not YAML", [release("shop/shop", [], { manifest: "a: [" })], /could not be parsed/],
  ])("a release is unread when %s", async (_, records, reason) => {
    const report = await reportOf({ desired, records, live: desired });
    expect(report.unread).toEqual([{ cluster: "fleet-default/prod-1", reason: expect.stringMatching(reason) }]);
    expect([driftExitStatus(report, false), driftExitStatus(report, true)]).toEqual([2, 0]);
  });

  test("a deployment with no release is unread once it was applied, and not before", async () => {
    const unread = async (appliedDeploymentID) =>
      (await reportOf({ records: [], live: desired, status: { release: "", appliedDeploymentID } })).unread.length;
    expect([await unread("s-shop:1"), await unread("")]).toEqual([1, 0]);
  });

  test("a kind that a snapshot made by hand lacks is unknown, unless Fleet misses the object too", async () => {
    const service = labelled(object("Service", "shop/web"));
    const world = { desired: [...desired, service], live: desired, inventory: { exhaustive: false } };
    expect(await statesIn(world)).toEqual({ web: "unknown" });
    expect(await statesIn({ ...world, reports: [reportOn(service, { missing: true })] })).toEqual({ web: "missing" });
    expect(await statesIn({ ...world, objects: desired })).toEqual({ web: "missing" });
  });

  test("a snapshot that holds only names shows no drift, and says why", async () => {
    const report = await reportOf({
      desired,
      live: [{ ...desired[0], data: undefined }],
      inventory: { lacksBodies: true },
    });
    expect([report.resources, report.unread[0].reason]).toEqual([[], expect.stringMatching(/Save a new one/)]);
  });

  test("on an unreachable cluster Fleet's patches are classified, and live values are unknown", async () => {
    const app = (name, patch) => reportOn(workload("Deployment", `shop/${name}`), { patch });
    const report = await reportOf({
      reports: [
        app("scaled", { spec: { replicas: 2 } }),
        app("hosted", { spec: { template: { spec: { hostNetwork: false } } } }),
        app("noisy", { status: { replicas: 0 } }),
        reportOn(settings("gone"), { missing: true }),
        { ...reportOn(settings("garbled")), patch: "{" },
      ],
    });
    expect(statesOf(report)).toEqual({
      scaled: "modified",
      hosted: "unknown",
      noisy: "false-alarm",
      gone: "missing",
      garbled: "unknown",
    });
    expect(report.resources.filter(({ liveKnown }) => liveKnown)).toEqual([]);
    expect(report.unread).toHaveLength(1);
  });
});

describe("field reports", () => {
  // https://github.com/rancher/fleet/issues/2545
  test("a CRD with a status is noise, and self-healing would loop on it", async () => {
    const spec = { group: "longhorn.io", names: { kind: "Volume", plural: "volumes" }, scope: "Namespaced" };
    const crd = (more) => labelled(object("CustomResourceDefinition", "volumes.longhorn.io", more));
    const status = { conditions: [], storedVersions: [] };
    const { falseAlarms, resources } = await reportOf({
      desired: [crd({ spec: { ...spec, preserveUnknownFields: false }, status })],
      live: [crd({ spec, status: { storedVersions: ["v1"] } })],
      reports: [reportOn(crd(), { patch: { status } })],
      options: { correctDrift: { enabled: true } },
      spec: { correctDrift: { enabled: true } },
    });
    expect(resources).toEqual([]);
    expect(falseAlarms).toMatchObject([
      {
        reason: expect.stringMatching(/status/),
        snippet: expect.stringContaining("/status"),
        remarks: [{ tone: "warning" }],
      },
    ]);
  });

  // https://github.com/rancher/fleet/issues/4029
  test.each([
    [3, "false-alarm"],
    [0, "modified"],
    [7, "modified"],
  ])(
    "with an autoscaler for 1 to 5, %i replicas are %s, and the bundles that wait are named",
    async (replicas, state) => {
      const app = (count) => labelled(workload("Deployment", "shop/app", {}, { replicas: count }));
      const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "app" };
      const autoscaler = {
        ...object("HorizontalPodAutoscaler", "shop/app", { spec: { scaleTargetRef, minReplicas: 1, maxReplicas: 5 } }),
        apiVersion: "autoscaling/v2",
      };
      const dependsOn = [{ name: "shop" }];
      const report = await reportOf(
        {
          desired: [app(1)],
          live: [app(replicas), autoscaler],
          reports: [reportOn(app(1), { patch: { spec: { replicas: 1 } } })],
        },
        [
          bundle("checkout", { dependsOn }),
          deployment("checkout", { spec: { dependsOn }, status: { appliedDeploymentID: "", release: "" } }),
        ],
      );
      expect([...report.resources, ...report.falseAlarms]).toMatchObject([
        { state, remarks: [{ text: expect.stringContaining("checkout") }] },
      ]);
    },
  );

  // https://github.com/rancher/fleet/issues/748
  test("a finished Job that removed itself is expected, and op: ignore is offered", async () => {
    const [job, plain] = [{ ttlSecondsAfterFinished: 3600 }, {}].map((spec, index) =>
      labelled(workload("Job", `shop/job-${index}`, {}, spec)),
    );
    const report = await reportOf({
      desired: [job, plain],
      live: [],
      reports: [job, plain].map((one) => reportOn(one, { missing: true })),
    });
    expect(statesOf(report)).toEqual({ "job-0": "false-alarm", "job-1": "missing" });
    expect(report.falseAlarms[0]).toMatchObject({
      snippet: expect.stringContaining("op: ignore"),
      reason: expect.stringContaining("run it again"),
    });
  });

  // https://github.com/rancher/fleet/issues/327
  test("an operator's child that inherited Fleet's label is no pending deletion", async () => {
    const parent = labelled(object("Prometheus", "shop/main"));
    const child = labelled(object("StatefulSet", "shop/prometheus-main", { metadata: ownedBy(parent) }));
    const report = await reportOf({
      desired: [parent],
      live: [parent, child],
      reports: [reportOn(child, { delete: true })],
    });
    expect(report.resources).toEqual([]);
    expect(report.falseAlarms[0].reason).toMatch(/created by an operator.*not about to be deleted/);
  });

  // https://github.com/rancher/fleet/issues/2134
  test("an adopted object that Fleet calls missing exists, and its owner is named", async () => {
    const annotations = { "meta.helm.sh/release-name": "legacy", "meta.helm.sh/release-namespace": "apps" };
    const live = object("ConfigMap", "shop/a", { data: { mode: "a" }, metadata: { annotations } });
    const { resources } = await reportOf({
      desired: [settings("a")],
      live: [live],
      reports: [reportOn(live, { missing: true })],
    });
    expect(resources).toMatchObject([{ state: "modified", owner: "the Helm release apps/legacy" }]);
  });

  // https://github.com/rancher/fleet/issues/594
  test("an offline cluster's status is stale: neither clean nor drifted", async () => {
    const lastSeen = "2029-12-01T00:00:00Z";
    const report = await reportOf({ lastSeen, reports: [reportOn(settings("a"), { patch: { data: { mode: "a" } } })] });
    expect(report.resources).toMatchObject([
      { state: "unknown", reason: expect.stringContaining(`Stale since ${lastSeen}`) },
    ]);
    expect((await reportOf({ lastSeen })).unread[0].reason).toContain(`stale since ${lastSeen}`);
    expect(await statesIn({ lastSeen, desired: [settings("a")], live: [byHand("a")] })).toEqual({ a: "modified" });
  });
});
