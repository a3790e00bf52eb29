// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Fleet's templates
import { describe, expect, test } from "vitest";
import { InputError } from "@/lib/base/errors";
import { cluster, deployment, gitRepo, object, PROD, release } from "../pending/world.fixture";
import { sourceOf, stagedOn } from "../upgrade/staged.fixture";
import { editableText } from "./what-if/editable";
import {
  asked,
  BOTH_GO,
  CLAIM,
  fileOf,
  PAGE,
  REPO,
  shop,
  sourceWith,
  stored,
  summaryOf,
  textOf,
  tried,
  VOLUME,
  web,
} from "./what-if/what-if.fixture";

const repoWith = (spec) => gitRepo("infra", { ...REPO, ...spec });
const valuesSecret = (name, values) =>
  object("Secret", `fleet-default/${name}`, {
    data: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(JSON.stringify(value))])),
  });
const GOLD = { env: "prod", tier: "gold" };
const BOTH_MAY_GO = ["uninstall infra-shop unknown", "uninstall infra-web unknown"];

describe("deleting", () => {
  test.each([
    ["GitRepo/fleet-default/infra", BOTH_GO],
    ["gitrepos.fleet.cattle.io/fleet-default/infra", BOTH_GO],
    ["CLUSTERS/fleet-default/prod-1", BOTH_GO],
    ["bundle/fleet-default/infra-web", [BOTH_GO[1]]],
    ["namespace/fleet-default", [BOTH_GO[0], BOTH_GO[1], "uninstall  outage"]],
  ])("%s", async (name, expected) => {
    const report = await tried({ delete: [name] }, sourceWith([object("Namespace", "fleet-default")]));
    expect(summaryOf(report).sort()).toEqual(expected.toSorted());
  });

  test("on a cluster that cannot be read, what its agent reported goes", async () => {
    const report = await tried({ delete: ["Bundle/fleet-default/infra-shop"] }, sourceWith([], { downstream: [] }));
    expect(report.plans).toMatchObject([{ basis: "status", risk: "data-loss" }]);
    expect(report.unread).toMatchObject([{ cluster: "fleet-default/prod-1" }]);
  });

  test("what is pending already is not put down to the change", async () => {
    const report = await tried({ delete: ["GitRepo/fleet-default/infra"] }, sourceWith([shop({ targets: [] })]));
    expect(summaryOf(report)).toEqual([BOTH_GO[1]]);
  });

  test("a mapping, or the label that it selects, takes bundles out of a workspace", async () => {
    const mapping = object("BundleNamespaceMapping", "team/all", {
      bundleSelector: {},
      namespaceSelector: { matchLabels: { open: "yes" } },
    });
    const labels = { "fleet.cattle.io/bundle-name": "infra-shop", "fleet.cattle.io/bundle-namespace": "team" };
    const workspace = (open) => object("Namespace", "fleet-default", { metadata: { labels: { open } } });
    const source = sourceWith([
      mapping,
      workspace("yes"),
      shop({ targets: [] }),
      shop({ metadata: { namespace: "team" } }),
      deployment("infra-shop", { metadata: { labels } }),
    ]);
    for (const change of [{ delete: ["BundleNamespaceMapping/team/all"] }, [workspace("closed")]])
      expect(summaryOf(await tried(change, source))).toEqual([BOTH_GO[0]]);
  });
});

test.each([
  [{ delete: ["Pod/default/x"] }, /"Pod" is not one of the kinds Cluster/],
  [{ delete: ["GitRepo/infra"] }, /KIND\/NAMESPACE\/NAME, not "GitRepo\/infra"/],
  [{ delete: ["GitRepo/fleet-local/infra"] }, /no GitRepo fleet-local\/infra.*fleet-default\/infra/],
  [{}, /Give something/],
  [["# nothing\n"], /holds no object/],
  [["kind: [\n"], /line 1/],
  [[object("ConfigMap", "a/b")], /ConfigMap a\/b \(v1\) is not of a kind/],
  [[{ ...cluster("prod-1"), apiVersion: "provisioning.cattle.io/v1" }], /provisioning.cattle.io/],
  [[cluster("prod-1", { env: 1 })], /metadata.labels.env/],
  [[object("ClusterGroup", "fleet-default/g", { spec: { selector: { env: "prod" } } })], /spec.selector/],
  [
    [repoWith({ targets: [{ clusterSelector: { matchExpressions: [{ key: "a", operator: "In" }] } }] })],
    /cannot parse/,
  ],
  [[object("ClusterGroup", "g")], /needs a metadata.namespace/],
  [["#".repeat(8 * 2 ** 20 + 1)], /limit of 8 MiB/],
])("bad input is refused: %#", async (change, message) => {
  const error = await tried(change).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

describe("an applied file", () => {
  const lost = cluster("prod-1", { tier: "edge" });
  test.each([
    ["with a BOM and CRLF", `\uFEFF${textOf(lost).replaceAll("\n", "\r\n")}`],
    ["among other documents", `---\n${textOf(repoWith({}))}---\n${textOf(lost)}---\n`],
    ["as a JSON List", JSON.stringify({ apiVersion: "v1", kind: "List", items: [lost] })],
    ["with no namespace", textOf(lost).replace(/ +namespace.*\n/, "")],
  ])("is read %s", async (_, text) => expect(summaryOf(await tried([text]))).toEqual(BOTH_GO));

  test("that leaves out the labels keeps them, and says so", async () => {
    const report = await tried([object("Cluster", "fleet-default/prod-1", { spec: { paused: true } })]);
    expect(report).toMatchObject({ plans: [], headline: "This change alters no deployment" });
    expect(report.notes.join()).toContain("without labels");
  });

  test.each([
    [gitRepo("infra", { target: [] }), "spec.target"],
    [{ ...gitRepo("infra", {}), targets: [] }, "targets"],
    [object("Cluster", "fleet-default/prod-1", { metadata: { label: { env: "dev" } } }), "metadata.label"],
  ])("with a stray field is never clean: %#", async (given, field) => {
    const { risk, unknowns } = await tried([given]);
    expect([risk, unknowns]).toEqual(["unknown", [expect.stringContaining(`has ${field}, which`)]]);
  });

  test("that lifts a pause rolls out what is staged", async () => {
    const staged = stagedOn({ values: { persistence: false } });
    const paused = { ...staged[0], spec: { ...staged[0].spec, paused: true } };
    const source = sourceOf([paused, ...staged.slice(1)], [release("shop/app", [CLAIM]), CLAIM, VOLUME]);
    const pausing = (to) => tried([object("Cluster", "fleet-default/prod-1", { spec: { paused: to } })], source);
    expect(summaryOf(await pausing(false))).toEqual(["upgrade app data-loss"]);
    expect(summaryOf(await pausing(true))).toEqual([]);
  });

  test("changes only the fields of a GitRepo that it has, unless it names the repo", async () => {
    expect((await asked([gitRepo("infra", { paths: REPO.paths })])).plans).toEqual([]);
    expect(summaryOf(await asked([repoWith({ targets: undefined })]))).toEqual(BOTH_GO);
  });
});

describe("a GitRepo", () => {
  const elsewhere = [repoWith({ targets: [{ clusterName: "prod-2" }] })];

  test("has its Bundles' targets though Go has left out an empty field", async () => {
    const live = repoWith({ targets: [{ clusterSelector: { ...PROD.clusterSelector, matchExpressions: [] } }] });
    expect(summaryOf(await asked(elsewhere, sourceWith([live])))).toEqual(BOTH_GO);
  });

  test("whose job has failed may be ahead of its Bundles", async () => {
    const live = { ...repoWith({ targets: [{ clusterSelector: {} }] }), status: { gitJobStatus: "Failed" } };
    expect(summaryOf(await asked(elsewhere, sourceWith([live])))).toEqual(BOTH_MAY_GO);
  });

  test("with new targets keeps each bundle's customizations, and spares one with overrideTargets", async () => {
    const own = [{ clusterName: "prod-1" }];
    const source = sourceWith([web({ targets: own, targetRestrictions: own })]);
    const report = await asked([repoWith({ targets: [{ clusterName: "prod-2" }] })], source);
    expect(summaryOf(report)).toEqual([BOTH_GO[0]]);
    expect(report.notes.join()).toContain("overrideTargets");

    const customized = sourceWith([
      cluster("prod-2", {}),
      shop({ targets: [{ clusterName: "prod-2", doNotDeploy: true }, PROD] }),
    ]);
    const { installs } = await asked([repoWith({ targets: [{ clusterSelector: {} }] })], customized);
    expect(installs).toEqual([{ cluster: "fleet-default/prod-2", bundle: "infra-web" }]);
  });

  test.each([
    ["v0.3.9", ["web"], []],
    ["v0.3.10", ["shop", "web", "web/*"], BOTH_MAY_GO],
    ["v0.3.11", ["web"], [BOTH_GO[0]]],
  ])("is pruned as %s does it", async (version, paths, expected) => {
    expect(summaryOf(await asked([repoWith({ paths })], sourceWith([], { version })))).toEqual(expected);
  });

  test("passes its options on to its bundles", async () => {
    const { desired } = await asked([repoWith({ targetNamespace: "all", keepResources: true })]);
    expect(desired["infra-shop"]).toEqual({
      options: { defaultNamespace: "shop", namespace: "all", keepResources: true },
      files: [fileOf(CLAIM)],
    });
  });

  test.each([{ branch: "next" }, { repo: "https://git.example.com/other" }, { revision: "v2" }])(
    "with %o is unknown",
    async (spec) => {
      const report = await asked([repoWith(spec)]);
      expect(summaryOf(report)).toEqual(BOTH_MAY_GO);
      expect(report.plans[0].objects.map(({ outcome }) => outcome)).toEqual(["unknown", "unknown"]);
    },
  );

  test("that loses its targetNamespace, gains a path or is new is unknown", async () => {
    const forced = sourceWith([repoWith({ targetNamespace: "shop" })]);
    expect(summaryOf(await asked([repoWith({})], forced))).toEqual(BOTH_MAY_GO);
    for (const repo of [repoWith({ paths: [...REPO.paths, "more"] }), gitRepo("other", REPO)])
      expect(await asked([repo])).toMatchObject({ risk: "unknown", plans: [], unknowns: [expect.any(String)] });
  });
});

describe("what fleet apply prints", () => {
  const printed = (bundle, labels, targets = [{ name: "default", clusterGroup: "default" }]) => {
    const { targetRestrictions: _, ...spec } = bundle.spec;
    const metadata = { name: bundle.metadata.name, namespace: "fleet-local", labels };
    return textOf({ ...bundle, metadata, spec: { ...spec, targets } });
  };
  const LABEL = { "fleet.cattle.io/repo-name": "infra" };

  test("needs no separators, workspace, labels or targets", async () => {
    const report = await asked([printed(shop({ resources: [fileOf(PAGE)] })) + printed(web())]);
    expect(report.plans).toEqual([]);
    expect(report.desired).toEqual({ "infra-shop": { options: { defaultNamespace: "shop" }, files: [fileOf(PAGE)] } });
  });

  test("prunes the rest with the job's label, and leaves it unknown without", async () => {
    expect(summaryOf(await asked([printed(web(), LABEL)]))).toEqual([BOTH_GO[0]]);
    expect(summaryOf(await asked([printed(web())]))).toEqual([BOTH_MAY_GO[0]]);
    expect(summaryOf(await asked([printed(web()), repoWith({ paths: ["web"] })]))).toEqual([BOTH_GO[0]]);
  });

  test("settles a change of branch", async () => {
    const report = await asked([repoWith({ branch: "next" }), printed(shop(), LABEL) + printed(web(), LABEL)]);
    expect(report).toMatchObject({ risk: "routine", plans: [], desired: {} });
  });

  test.each([
    ["a customization", [{ name: "target000", clusterName: "prod-2", defaultNamespace: "x" }], []],
    ["doNotDeploy", [{ name: "target000", clusterName: "prod-1", doNotDeploy: true }], [BOTH_GO[0]]],
    ["a customization that sets nothing", [{ name: "dev", clusterName: "prod-2" }], []],
    ["targets that were written by hand", [{ clusterName: "prod-2" }], [BOTH_GO[0]]],
  ])("is told apart by its targets: %s", async (_, targets, expected) => {
    const source = sourceWith([], { version: "v0.13.7" });
    expect(summaryOf(await asked([printed(shop(), LABEL, targets) + printed(web(), LABEL)], source))).toEqual(expected);
  });

  test("is refused when two workspaces could be meant", async () => {
    const twin = object("GitRepo", "team/infra", { spec: REPO });
    await expect(asked([printed(web(), LABEL)], sourceWith([twin]))).rejects.toThrow(/--namespace/);
  });

  test("keeps its overrideTargets", async () => {
    const own = [{ clusterName: "prod-2" }];
    expect(summaryOf(await asked([shop({ targets: own, targetRestrictions: own }), web()]))).toEqual([BOTH_GO[0]]);
  });

  test("is not a Bundle from kubectl, or one written by hand, which prune nothing", async () => {
    const byHand = await asked([printed(stored("infra-motd", web().spec), undefined, [PROD])]);
    expect(byHand).toMatchObject({ plans: [], risk: "routine" });
    expect((await asked([JSON.stringify(web())])).plans).toEqual([]);
  });
});

describe("values", () => {
  const withValues = (values) =>
    sourceWith([
      cluster("prod-1", GOLD),
      shop({ valuesHash: "1" }),
      ...(values ? [valuesSecret("infra-shop", { "values.yaml": values })] : []),
    ]);
  const SILVER = [cluster("prod-1", { ...GOLD, tier: "silver" })];

  test("are templated for the cluster as it would be", async () => {
    const values = { tier: "${ .ClusterLabels.tier }", gold: '${ eq .ClusterLabels.tier "gold" }' };
    const { desired } = await asked(SILVER, withValues(values));
    expect(desired).toMatchObject({ "infra-shop": { options: { helm: { values: { tier: "silver", gold: false } } } } });
  });

  test("that come out the same start no upgrade", async () => {
    expect((await asked(SILVER, withValues({ env: "global.fleet.clusterLabels.env" }))).desired).toEqual({});
  });

  test.each([
    ["a template that fails", { password: "hunter2 ${ .ClusterLabels.absent }" }, /cannot be evaluated.*"absent"/],
    ["a missing Secret", undefined, /values Secret .* could not be read/],
    ["a masked Secret", "masked-0123456789abcdef", /is masked/],
  ])("are unknown with %s", async (_, values, reason) => {
    const report = await tried(SILVER, withValues(values));
    expect(summaryOf(report)).toEqual(["upgrade infra-shop unknown"]);
    expect(report.plans[0].unknowns[0]).toMatch(reason);
    expect(JSON.stringify(report)).not.toContain("hunter2");
  });

  test("that cannot be read do not matter to a change that cannot reach them", async () => {
    expect((await tried([repoWith({ targets: [PROD, { clusterName: "prod-2" }] })], withValues())).plans).toEqual([]);
  });

  test("of a HelmOp change without a new version of its chart", async () => {
    const helm = { repo: "https://charts.example.com", chart: "db", version: "1.x" };
    const helmOp = (values) =>
      object("HelmOp", "fleet-default/db", { spec: { helm: { ...helm, values }, targets: [PROD] } });
    const metadata = { labels: { "fleet.cattle.io/fleet-helm-name": "db" } };
    const made = stored("db", {
      metadata,
      helm: { ...helm, version: "1.4.0", values: { size: 1 } },
      helmOpOptions: {},
    });
    const source = sourceWith([helmOp({ size: 1 }), made, deployment("db")]);
    expect((await asked([helmOp({ size: 2 })], source)).desired).toEqual({
      db: { options: { helm: { ...helm, version: "1.4.0", values: { size: 2 } } } },
    });
    expect((await asked([helmOp({ size: 1 })], source)).desired).toEqual({});
  });
});

describe("the editable text", () => {
  const secretive = cluster(
    "prod-1",
    { env: "prod", on: "yes" },
    { templateValues: { db: { password: "hunter2", port: 1 } } },
  );
  secretive.metadata.annotations = { "api-token": "hunter2", "objectset.rio.cattle.io/applied": "hunter2" };
  const objects = [
    secretive,
    repoWith({ repo: "https://hunter2@git.example.com/infra" }),
    object("ClusterGroup", "fleet-default/g", { spec: { selector: {} } }),
  ];
  const templated = shop({
    helm: { values: { password: "${ .ClusterValues.db.password }", port: "${ .ClusterValues.db.port }" } },
  });
  const source = sourceWith([...objects, templated]);

  test.each(objects)("of a $kind hides credentials, and changes nothing as it is", async (live) => {
    expect(editableText(live)).not.toContain("hunter2");
    expect(await asked([editableText(live)], source)).toMatchObject({
      risk: "routine",
      plans: [],
      desired: {},
    });
  });

  test("has its hidden values put back, and an edited mask is refused", async () => {
    const text = editableText(secretive);
    const { desired } = await asked([text.replace("port: 1", "port: 2")], source);
    expect(desired["infra-shop"].options.helm.values).toEqual({ password: "hunter2", port: 2 });
    await expect(asked([text.replace("password: ", "password: x")], source)).rejects.toThrow(/masked value/);
  });
});

describe("on a Fleet that deletes a deployment whose update fails", () => {
  const gate = {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: "holdfast-gate" },
  };
  const edited = web({ resources: [{ ...fileOf(PAGE), content: `${fileOf(PAGE).content}data: { text: new }\n` }] });

  test.each([
    ["v0.13.4", [], "routine"],
    ["v0.13.5", [], "unknown"],
    ["v0.13.8", [], "unknown"],
    ["v0.13.8", [gate], "routine"],
    ["v0.13.9", [], "routine"],
  ])("a harmless change on %s (%#)", async (version, objects, risk) => {
    const report = await tried([shop(), edited], sourceWith(objects, { version }));
    expect(summaryOf(report)).toEqual([`upgrade infra-web ${risk}`]);
  });

  test("a bundle that goes everywhere has nothing more to lose", async () => {
    const { plans } = await tried(
      { delete: ["Bundle/fleet-default/infra-web"] },
      sourceWith([], { version: "v0.13.7" }),
    );
    expect(plans).toMatchObject([{ risk: "outage", unknowns: [] }]);
  });
});
