import { describe, expect, it } from "vitest";
import { cluster, deployment, gitRepo, object } from "@/lib/analysis/pending/world.fixture";
import { reviewed } from "@/lib/analysis/review/review.fixture";
import { REPO, shop, sourceWith, tried, web } from "./what-if.fixture";

const targeting = (target) => gitRepo("infra", { ...REPO, targets: [...REPO.targets, target] });
const group = (name, selector = { matchLabels: { env: "prod" } }) =>
  object("ClusterGroup", `fleet-default/${name}`, { spec: { selector } });

describe("a misspelling", () => {
  it.each([
    ["a Cluster", cluster("prod-l", { env: "test" }), "no such cluster: fleet-default/prod-l"],
    ["a ClusterGroup", group("prdo"), "no such ClusterGroup: fleet-default/prdo"],
    ["a workspace", object("ClusterGroup", "fleet-defualt/new"), "no such workspace: fleet-defualt"],
    ["a target's clusterName", targeting({ clusterName: "prod1" }), "no such cluster: prod1"],
    ["a target's clusterGroup", targeting({ clusterGroup: "nowhere" }), "no such ClusterGroup: nowhere"],
    ["a label", targeting({ clusterSelector: { matchLabels: { evn: "prod" } } }), "no such cluster: evn=prod"],
    ["a label's value", group("prod", { matchLabels: { env: "prdo" } }), "no such cluster: env=prdo"],
  ])("of %s is unknown, and named", async (_, applied, what) => {
    const report = await tried([applied], sourceWith([group("prod")]));
    expect(report).toMatchObject({ risk: "unknown", headline: `There is ${what}` });
    expect(report.unknowns).toEqual([expect.stringContaining(what)]);
  });

  it("comes with the name that may have been meant", async () => {
    expect((await tried([cluster("prod-l")])).unknowns[0]).toContain("Did you mean fleet-default/prod-1?");
  });

  it("of a target's field is unknown", async () => {
    expect(await tried([targeting({ clusterNmae: "prod-1" })])).toMatchObject({
      risk: "unknown",
      unknowns: [expect.stringContaining("spec.targets[1].clusterNmae")],
    });
  });

  it("is found in a pull request too", async () => {
    const { spec } = web();
    const { report } = await reviewed([
      shop(),
      web({ targets: [{ name: "a", clusterName: "prod1" }, ...spec.targets] }),
    ]);
    expect(report.headline).toBe("Merging this cannot be shown to be safe, as there is no such cluster: prod1");
  });

  describe.each([{ clusterName: "prod-2" }, { clusterSelector: { matchLabels: { region: "north" } } }])(
    "is not seen in a customization for %j",
    (criteria) => {
      const bundles = () => [shop(), web({ targets: [{ name: "a", ...criteria }, ...web().spec.targets] })];

      it("that another workspace has", async () => {
        const other = object("Cluster", "other/prod-2", { metadata: { labels: { region: "north" } } });
        expect((await reviewed(bundles(), sourceWith([other]))).report).toMatchObject({ risk: "routine", notes: [] });
      });

      it("where the token cannot see every workspace", async () => {
        const limits = { covers: (namespace) => namespace === "fleet-default", blindSpots: () => [] };
        const { report } = await reviewed(bundles(), { ...sourceWith(), limits });
        expect(report).toMatchObject({ risk: "routine", notes: [expect.stringContaining("no such cluster")] });
      });
    },
  );

  it.each([
    ["a new group", group("europe"), []],
    ["a selector for clusters to come", targeting({ clusterSelector: { matchLabels: { env: "staging" } } }), []],
    [
      "a target that was there before",
      targeting({ clusterName: "old", name: "a" }),
      [targeting({ clusterName: "old" })],
    ],
  ])("is not seen in %s", async (_, applied, objects) => {
    expect(await tried([applied], sourceWith(objects))).toMatchObject({ risk: "routine", unknowns: [] });
  });
});

describe("pending work", () => {
  const untargeted = () => sourceWith([cluster("prod-1", { env: "test" }), gitRepo("other", REPO)]);

  it("is named where it is all that a deletion would do", async () => {
    const report = await tried({ delete: ["GitRepo/fleet-default/infra"] }, untargeted());
    expect(report.headline).toBe(
      "This change adds nothing to what is pending: the deletion of infra-shop, infra-web on fleet-default/prod-1",
    );
    expect(report.pending).toContainEqual({
      cluster: "fleet-default/prod-1",
      bundle: "infra-shop",
      action: "uninstall",
    });
  });

  it("is not named for a change that has nothing to do with it", async () => {
    const report = await tried({ delete: ["GitRepo/fleet-default/other"] }, untargeted());
    expect(report).toMatchObject({ headline: "This change alters no deployment", pending: [] });
  });

  it("is named beside the plans of a review", async () => {
    const staged = deployment("infra-web", { spec: { paused: true, stagedDeploymentID: "s-new:2" } });
    const { report } = await reviewed([web()], sourceWith([staged]));
    expect(report.notes[0]).toBe(
      "Left out, as it is pending without this change: the upgrade of infra-web on fleet-default/prod-1.",
    );
  });
});
