import { describe, expect, it } from "vitest";
import { REPO, sourceWith, summaryOf, tried, web } from "../forecast/what-if/what-if.fixture";
import { bundle, cluster, deployment, gitRepo, object, release } from "../pending/world.fixture";
import { planReview } from "./plan";
import { printed } from "./review.fixture";

/** The bundle `root` on the management cluster ships Fleet's own objects. */

const LOCAL = { clusterName: "local" };
const inLocal = (it) => ({ ...it, metadata: { ...it.metadata, namespace: "fleet-local" } });
const written = ({ status: _, metadata: { name, namespace, labels }, ...rest }) => ({
  ...rest,
  metadata: { name, namespace, labels },
});

const rootWith = (objects) =>
  inLocal(
    bundle("root", {
      repo: "root",
      defaultNamespace: "shop",
      targets: [LOCAL],
      targetRestrictions: [LOCAL],
      resources: objects.map((it, at) => ({ name: `${at}.yaml`, content: JSON.stringify(written(it)) })),
    }),
  );

function shipping(objects, live = objects) {
  const root = deployment("root", { on: "local", repo: "root", objects });
  root.metadata.labels["fleet.cattle.io/bundle-namespace"] = "fleet-local";
  const own = [inLocal(cluster("local", {})), inLocal(gitRepo("root", { targets: [LOCAL] })), rootWith(objects), root];
  return sourceWith([...own, ...live], { local: [release("shop/root", objects.map(written)), ...live] });
}

const merged = (objects, source) =>
  planReview(source, { gitRepos: [{ id: "fleet-local/root", bundles: printed([rootWith(objects)]) }] });

const infra = (spec = {}) => gitRepo("infra", { ...REPO, ...spec });
const ROOT = "upgrade root routine";
const BOTH = ["uninstall infra-shop data-loss", "uninstall infra-web outage", ROOT];

describe("an edit of a Fleet object that a bundle ships", () => {
  it("shows the uninstall of a path that it removes, and leaves that out of what can be approved", async () => {
    const { report, changes } = await merged([infra({ paths: ["web"] })], shipping([infra()]));
    expect(report.headline).toBe("Merging this deletes infra-shop on 1 cluster");
    expect(summaryOf(report)).toEqual(["uninstall infra-shop data-loss", ROOT]);
    expect(report.plans[0].cause.text).toContain("GitRepo fleet-default/infra would change its paths");
    expect(changes).toMatchObject([{ bundle: "fleet-local/root", plans: [{ bundle: "root", risk: "routine" }] }]);
    expect(report.notes.join()).toMatch(/cannot be approved ahead.*the deletion of infra-shop/);
  });

  it.each([
    ["a GitRepo's targets", infra(), infra({ targets: [{ clusterName: "other" }] }), BOTH],
    ["a Cluster's label that it drops", cluster("prod-1"), cluster("prod-1", {}), BOTH],
    ["a field that decides nothing", infra(), infra({ pollingInterval: "5m" }), [ROOT]],
  ])("is followed for %s, also in a what-if", async (_, before, after, plans) => {
    expect(summaryOf((await merged([after], shipping([before]))).report)).toEqual(plans);
    expect(summaryOf(await tried([rootWith([after])], shipping([before])))).toEqual(plans);
  });

  it("keeps the labels that someone else has set", async () => {
    const source = shipping([cluster("prod-1", { a: "1" })], [cluster("prod-1", { a: "1", env: "prod" })]);
    expect((await merged([cluster("prod-1", { a: "2" })], source)).report.risk).toBe("routine");
  });

  it("is unknown where only git has the answer", async () => {
    const { report } = await merged([infra({ branch: "next" })], shipping([infra()]));
    expect(report.risk).toBe("unknown");
    expect(JSON.stringify(report)).not.toContain("fleet apply -o");
  });

  it("is unknown in a workspace that the token lacks", async () => {
    const limits = { covers: (namespace) => namespace === "fleet-local", blindSpots: () => [] };
    const { report } = await merged([infra({ paths: ["web"] })], { ...shipping([infra()]), limits });
    expect(summaryOf(report)).toEqual([ROOT]);
    expect(report).toMatchObject({ risk: "unknown", unknowns: [expect.stringContaining("fleet-default/infra")] });
  });

  it("renders nothing with a Cluster whose secret values it changes", async () => {
    const prod = (templateValues) => cluster("prod-1", { env: "prod" }, { templateValues });
    const live = [prod({ password: "s3cret-lantern" }), web({ helm: { values: { a: 1 } } })];
    const { report } = await merged([prod({})], shipping([live[0]], live));
    expect(report.plans[0]).toMatchObject({
      bundle: "infra-web",
      unknowns: [expect.stringContaining("of the Cluster")],
    });
  });

  it("renders no other bundle with text that it gives a Cluster", async () => {
    const prod = (motto) => cluster("prod-1", { env: "prod" }, { templateValues: { motto } });
    const live = [prod("hello"), web({ helm: { values: { motto: `\${ .ClusterValues.motto }` } } })];
    const { report } = await merged([prod("{{ .Values.password | reverse }}")], shipping([live[0]], live));
    expect(report.plans.filter(({ bundle }) => bundle !== "root")).toMatchObject([
      { bundle: "infra-web", unknowns: [expect.stringContaining("templateValues")] },
    ]);
  });

  it("does not give a Bundle's values to files that it ships for that Bundle", async () => {
    const live = web({ helm: { values: { password: "s3cret-lantern" } } });
    const shipped = { ...live, spec: { resources: [{ name: "a.yaml", content: "{}" }] } };
    const { report } = await merged([infra(), shipped], shipping([infra()], [infra(), live]));
    expect(summaryOf(report)).toEqual([ROOT]);
    expect(report).toMatchObject({ risk: "unknown", unknowns: [expect.stringContaining("does not follow a Bundle")] });
  });

  it("downloads no chart for a pull request", async () => {
    const helm = { chart: "oci://charts.invalid/db", version: "1.0.0" };
    const helmOp = object("HelmOp", "fleet-default/db", { spec: { helm, helmSecretName: "a", targets: REPO.targets } });
    const { report } = await merged([infra(), helmOp], shipping([infra()]));
    expect(report.plans[0]).toMatchObject({ bundle: "db", unknowns: [expect.stringContaining("downloads no chart")] });
  });
});
