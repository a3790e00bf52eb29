import { unique } from "@/lib/base/collections";
import {
  BUNDLE_DEPLOYMENTS,
  type BundleDeployment,
  CLUSTERS as FLEET_CLUSTERS,
  GIT_REPOS,
  LABEL,
} from "@/lib/fleet/types";
import { deferralOf } from "@/lib/holds/phases";
import { HOLDS, type Hold, isOpen, UPGRADE_HOLDS } from "@/lib/holds/records";
import { ignoring } from "@/lib/kube/errors";
import { idOf } from "@/lib/kube/object";
import { CLAIMS } from "@/lib/kube/resources";
import { layoutOf } from "../fleet/layout";
import { until } from "../system/wait";
import type { Repo, Sandbox } from "../types";
import { CLUSTERS, readRepos } from "./repos";

export const FLEET_BEFORE = "v0.13.7";
export const FLEET_AFTER = "v0.16.1";

type Check = (deployment?: BundleDeployment, openHold?: Hold) => unknown;

const isUpgraded: Check = (it) => it?.status?.release?.endsWith(":2");

const hasFailed: Check = (it) =>
  it?.status?.conditions?.some(({ type, status }) => type === "Installed" && status === "False");

const isDeferred: Check = (_, hold) => hold && deferralOf(hold.status);

const clustersOf = ({ targets, workspace }: Repo) =>
  CLUSTERS.filter((cluster) => layoutOf(cluster).workspace === workspace).filter(({ labels }) =>
    Object.entries(targets[0]?.clusterSelector?.matchLabels ?? {}).every(([key, value]) => labels[key] === value),
  );

/** What happens to the demo's fleet, step by step. Each step resolves once its effects can be seen. */
export class Story {
  private readonly repos = readRepos();

  constructor(private readonly sandbox: Sandbox) {}

  async deploy(...names: (keyof Story["repos"])[]) {
    const repos = names.map((name) => this.repos[name]);
    await Promise.all(repos.map((repo) => this.sandbox.fleet.push(repo)));
    for (const repo of repos) await this.waitFor("deployed", repo, repo.paths, (it) => it?.status?.release);
    for (const { name } of unique(repos.flatMap(clustersOf))) {
      const claims = () => this.sandbox.cluster(name).client.list(CLAIMS);
      await until(`the volumes of ${name}`, async () => (await claims()).every(({ spec }) => spec?.volumeName));
    }
  }

  /** Leaves the release `checkout` with two revisions. */
  async deployServices() {
    const { servicesBefore, services } = this.repos;
    await this.sandbox.fleet.push(servicesBefore);
    await this.waitFor("deployed", services, services.paths, (it) => it?.status?.release);
    await this.sandbox.fleet.push(services);
    await this.waitFor("upgraded", services, ["checkout"], isUpgraded);
  }

  /** Leaves `queue` upgraded on prod-1, and failed on prod-2. The gate would hold this upgrade, so it comes first. */
  async failUpgrade() {
    const { messaging, messagingAfter } = this.repos;
    await this.sandbox.fleet.push(messaging);
    await this.waitFor("deployed", messaging, messaging.paths, (it) => it?.status?.release);
    await this.sandbox.fleet.push(messagingAfter);
    await this.waitFor("upgraded or failed", messaging, messaging.paths, (it) => isUpgraded(it) || hasFailed(it));
  }

  /** Happens before the gate is there. The agent is down, so the uninstall stays pending and nothing holds it. */
  async orphanRelease() {
    const { admin } = this.repos;
    await this.sandbox.fleet.stopAgent("local");
    await this.deleteRepo(admin);
    await this.waitFor("gone", admin, admin.paths, (it) => !it);
  }

  async replayIncident() {
    const { platform } = this.repos;
    await this.sandbox.fleet.setVersion(FLEET_AFTER);
    // Each pass settles before the next, so that every run of the demo has the same history.
    await this.sandbox.fleet.pushPruningPerPath(platform, async (path) => {
      await this.waitFor("adopted", platform, [path], (it, hold) => it && !it.spec?.paused && !hold);
      await this.waitUntilHeld(
        platform,
        platform.paths.filter((other) => other !== path),
      );
    });
  }

  async makeEverydayChanges() {
    const { apps, appsAfter, tools, edge } = this.repos;
    const prod2 = { namespace: tools.workspace, name: "prod-2" };
    await Promise.all([
      this.sandbox.management.client.patch(FLEET_CLUSTERS, prod2, { metadata: { labels: { tools: null } } }),
      this.deleteRepo(edge),
      this.sandbox.fleet.push(appsAfter),
    ]);
    await this.waitUntilHeld(tools, tools.paths);
    await this.waitUntilHeld(edge, edge.paths);
    await this.waitFor("let through", apps, ["redirects"], (it) => !it);
    await this.waitUntilHeld(apps, ["postgres"]);
  }

  /** One new chart renames its claim, and the other only changes an image. That commit also drops `notes`. */
  async bumpCharts() {
    const { officeAfter, publicAfter } = this.repos;
    await Promise.all([officeAfter, publicAfter].map((repo) => this.sandbox.fleet.push(repo)));
    await this.waitUntilHeld(officeAfter, officeAfter.paths);
    await this.waitFor("upgraded", publicAfter, publicAfter.paths, isUpgraded);
  }

  /** The new version crashes in the first wave, which halts the rollout once that wave's time is up. */
  async pushCrashingVersion() {
    const { networkAfter } = this.repos;
    await this.sandbox.fleet.push(networkAfter);
    await this.waitFor(
      "upgraded or held",
      networkAfter,
      networkAfter.paths,
      (it, hold) => isUpgraded(it) || isDeferred(it, hold),
    );
  }

  async pushIntoFreeze() {
    const { marketingAfter } = this.repos;
    await this.sandbox.fleet.push(marketingAfter);
    await this.waitFor("frozen", marketingAfter, ["banners"], isDeferred);
  }

  private deleteRepo({ workspace, name }: Repo) {
    return this.sandbox.management.client.delete(GIT_REPOS, { namespace: workspace, name });
  }

  private waitUntilHeld(repo: Repo, paths: string[]) {
    return this.waitFor("held", repo, paths, (it, hold) => it?.spec?.paused && hold?.status.phase === "Held");
  }

  private waitFor(state: string, repo: Repo, paths: string[], check: Check) {
    const { management, cluster } = this.sandbox;
    return until(`${paths.join(", ")} to be ${state}`, async () => {
      const [deployments, ...holds] = await Promise.all([
        management.client.list(BUNDLE_DEPLOYMENTS, { labelSelector: `${LABEL.repo}=${repo.name}` }),
        ...[HOLDS, UPGRADE_HOLDS].map((type) => management.client.list(type).catch(ignoring(404))),
      ]);
      const passes = (namespace: string, name: string) => {
        const deployment = deployments.find((it) => idOf(it) === `${namespace}/${name}`);
        return check(
          deployment,
          holds.flat().find((hold) => isOpen(hold) && hold.spec.target.uid === deployment?.metadata.uid),
        );
      };
      return clustersOf(repo).every(({ name }) =>
        paths.every((path) => passes(cluster(name).namespace, `${repo.name}-${path}`)),
      );
    });
  }
}
