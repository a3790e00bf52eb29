import { expect, test } from "vitest";
import { bundle, cluster, controller, deployment, gitRepo, object, PROD } from "@/lib/analysis/pending/world.fixture";
import { consequencesOf, purgedNamespaces } from "./consequences";
import { Fleet } from "./fleet";
import { defaultReleaseName } from "./release-name";
import { targeting } from "./targeting";
import { imageVersion } from "./version";

const prod = cluster("prod-1", { env: "prod", "management.cattle.io/cluster-display-name": "shown" });
const group = (name, labels) =>
  object("ClusterGroup", `fleet-default/${name}`, {
    metadata: { labels },
    spec: { selector: { matchLabels: { env: "prod" } } },
  });
const groups = [group("live", { tier: "gold" }), group("other")];
const expression = (key, operator, values) => ({ clusterSelector: { matchExpressions: [{ key, operator, values }] } });
const DEV = { clusterSelector: { matchLabels: { env: "dev" } } };
const SKIP = { ...PROD, doNotDeploy: true };

test.each([
  ["no targets", { targets: [] }, "unmatched"],
  ["a target with no criteria", { targets: [{ name: "empty" }] }, "unmatched"],
  ["an empty selector", { targets: [{ clusterSelector: {} }] }, "targeted"],
  ["criteria that must all hold", { targets: [{ clusterName: "prod-1", ...DEV }] }, "unmatched"],
  ["a group by name", { targets: [{ clusterGroup: "other" }] }, "targeted"],
  [
    "a group's name and labels, which must be one group's",
    { targets: [{ clusterGroup: "other", clusterGroupSelector: { matchLabels: { tier: "gold" } } }] },
    "unmatched",
  ],
  ["NotIn, of a label that is absent", { targets: [expression("zone", "NotIn", ["a"])] }, "targeted"],
  ["Exists, of a name that every object inherits", { targets: [expression("constructor", "Exists")] }, "unmatched"],
  ["a selector that Fleet cannot parse", { targets: [DEV, expression("env", "Like", ["x"])] }, "targeted"],
  ["a customization alone", { targets: [PROD, DEV], targetRestrictions: [DEV] }, "unmatched"],
  [
    "doNotDeploy in the first matching customization",
    { targets: [SKIP, PROD], targetRestrictions: [PROD] },
    "do-not-deploy",
  ],
  ["doNotDeploy in a later one", { targets: [PROD, SKIP, PROD], targetRestrictions: [PROD] }, "targeted"],
  [
    "the same with AllMatches",
    { targets: [PROD, SKIP, PROD], targetRestrictions: [PROD], targetCustomizationMode: "AllMatches" },
    "do-not-deploy",
  ],
  ["the display name", { targets: [{ clusterName: "shown" }] }, "targeted"],
  ["the display name, before it counted", { targets: [{ clusterName: "shown" }], version: "v0.14.1" }, "unmatched"],
  [
    "a leading hand-written target",
    { targets: [PROD, DEV], targetRestrictions: [{ clusterSelector: {} }] },
    "unmatched",
  ],
  [
    "the same before v0.16",
    { targets: [PROD, DEV], targetRestrictions: [{ clusterSelector: {} }], version: "v0.15.5" },
    "targeted",
  ],
])("targeting with %s", (_, { version = "v0.16.1", ...spec }, expected) => {
  expect(targeting(new Fleet([controller(version), prod, ...groups]), bundle("shop", spec), prod)).toBe(expected);
});

test.each([
  [{ bundleSelector: {}, namespaceSelector: { matchLabels: { shared: "yes" } } }, "targeted"],
  [{ bundleSelector: {}, namespaceSelector: { matchLabels: { shared: "no" } } }, "unmapped"],
  [{ namespaceSelector: {} }, "unmapped"],
])("a bundle of another workspace with the mapping %j is %s", (selectors, expected) => {
  const fleet = new Fleet([
    prod,
    object("Namespace", "fleet-default", { metadata: { labels: { shared: "yes" } } }),
    object("BundleNamespaceMapping", "team/all", selectors),
  ]);
  expect(targeting(fleet, object("Bundle", "team/shop", { spec: { targets: [PROD] } }), prod)).toBe(expected);
});

test.each([
  ["shop", "shop"],
  ["infra/Longhorn_v1.5", "infra-longhorn-v1-5-3e8a0b05"],
  ["my.app", "my-app-deaa787f"],
  ["a--b", "a-b"],
  ["x".repeat(53), "x".repeat(53)],
])("the bundle %s installs the release %s", (name, expected) => {
  expect(defaultReleaseName(name)).toBe(expected);
});

test("a long name is cut to 53 characters, with no second dash", () => {
  expect(defaultReleaseName("x".repeat(54))).toMatch(/^x{47}-[0-9a-f]{5}$/);
  expect(defaultReleaseName(`${"x".repeat(46)}-${"y".repeat(10)}`)).toMatch(/^x{46}-[0-9a-f]{5}$/);
});

test.each([
  ["rancher/fleet:v0.16.1", "v0.16.1"],
  ["registry.example.com:5000/rancher/fleet:v0.13.7-rc.1@sha256:abc", "v0.13.7"],
  ["registry.example.com:5000/rancher/fleet", undefined],
])("the image %s has the version %s", (image, expected) => {
  expect(imageVersion(image)).toBe(expected);
});

test.each([
  ["v0.16.1", { deleteNamespace: true, targetNamespace: "app" }, ["app"]],
  ["v0.16.1", { deleteNamespace: true, targetNamespace: "app", keepResources: true }, []],
  ["v0.16.1", { deleteNamespace: true, targetNamespace: "kube-system" }, []],
  ["v0.16.1", {}, []],
  ["v0.13.7", {}, ["from-fleet-yaml"]],
])("on %s a GitRepo with %j purges %j", (version, spec, expected) => {
  const fleet = new Fleet([
    controller(version),
    bundle("shop", { deleteNamespace: true, namespace: "from-fleet-yaml" }),
  ]);
  expect(purgedNamespaces(fleet, gitRepo("infra", spec))).toEqual(expected);
});

test.each([
  [object("CustomResourceDefinition", "bundledeployments.fleet.cattle.io"), ["grouped", "shop"]],
  [object("CustomResourceDefinition", "clustergroups.fleet.cattle.io"), ["grouped"]],
  [object("CustomResourceDefinition", "imagescans.fleet.cattle.io"), []],
  [object("Namespace", "fleet-default"), ["grouped", "shop"]],
  [gitRepo("infra"), ["shop"]],
])("deleting $kind $metadata.name takes the right deployments", (target, expected) => {
  const fleet = new Fleet([
    prod,
    ...groups,
    bundle("shop"),
    bundle("grouped", { repo: "other", targets: [{ clusterGroup: "live" }] }),
    deployment("grouped"),
    deployment("shop"),
  ]);
  expect(consequencesOf(fleet, target).deployments.map(({ metadata }) => metadata.name)).toEqual(expected);
});
