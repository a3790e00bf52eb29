import {
  BUNDLE_DEPLOYMENTS,
  type BundleDeployment,
  CLUSTERS as FLEET_CLUSTERS,
  GIT_REPOS,
  LABEL,
} from "@/lib/fleet/types";
import { CLAIMS } from "@/lib/kube/resources";
import { until } from "../system/wait";
import type { Repo, Sandbox } from "../types";
import { CLUSTERS, readRepos } from "./repos";

export const FLEET_BEFORE = "v0.13.7";
export const FLEET_AFTER = "v0.16.1";

const clustersOf = ({ targets }: Repo) =>
  CLUSTERS.filter(({ labels }) =>
    Object.entries(targets[0]?.clusterSelector?.matchLabels ?? {}).every(([key, value]) => labels[key] === value),
  );

/** What happens to the demo's fleet, step by step. Each step resolves once its effects can be seen. */
export class Story {
  private readonly repos = readRepos();

  constructor(private readonly sandbox: Sandbox) {}

  async deployEverything() {
    const { platform, apps, tools, edge, admin } = this.repos;
    const repos = [platform, apps, tools, edge, admin];
    await Promise.all(repos.map((repo) => this.sandbox.fleet.push(repo)));
    for (const repo of repos) await this.waitFor("deployed", repo, repo.paths, (it) => it?.status?.release);
    for (const { name } of CLUSTERS) {
      const claims = () => this.sandbox.cluster(name).client.list(CLAIMS);
      await until(`the volumes of ${name}`, async () => (await claims()).every(({ spec }) => spec?.volumeName));
    }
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
    await this.sandbox.fleet.pushPruningPerPath(platform);
    await this.waitUntilHeld(platform, platform.paths.slice(0, -1));
    await this.waitFor("adopted again", platform, platform.paths.slice(-1), (it) => it && !it.spec?.paused);
  }

  async makeEverydayChanges() {
    const { apps, appsWithoutRedirects, tools, edge } = this.repos;
    const prod2 = { namespace: tools.workspace, name: "prod-2" };
    await Promise.all([
      this.sandbox.management.client.patch(FLEET_CLUSTERS, prod2, { metadata: { labels: { tools: null } } }),
      this.deleteRepo(edge),
      this.sandbox.fleet.push(appsWithoutRedirects),
    ]);
    await this.waitUntilHeld(tools, tools.paths);
    await this.waitUntilHeld(edge, edge.paths);
    await this.waitFor("let through", apps, ["redirects"], (it) => !it);
  }

  private deleteRepo({ workspace, name }: Repo) {
    return this.sandbox.management.client.delete(GIT_REPOS, { namespace: workspace, name });
  }

  /** The gate pauses a deployment only after it has stored the hold. */
  private waitUntilHeld(repo: Repo, paths: string[]) {
    return this.waitFor("held", repo, paths, (it) => it?.spec?.paused);
  }

  private waitFor(state: string, repo: Repo, paths: string[], check: (deployment?: BundleDeployment) => unknown) {
    const { management, cluster } = this.sandbox;
    return until(`${paths.join(", ")} to be ${state}`, async () => {
      const all = await management.client.list(BUNDLE_DEPLOYMENTS, { labelSelector: `${LABEL.repo}=${repo.name}` });
      const find = (namespace: string, path: string) =>
        all.find(({ metadata }) => metadata.namespace === namespace && metadata.name === `${repo.name}-${path}`);
      return clustersOf(repo).every(({ name }) => paths.every((path) => check(find(cluster(name).namespace, path))));
    });
  }
}
