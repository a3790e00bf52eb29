import { join } from "node:path";
import { CONTENTS, LABEL } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { SECRETS } from "@/lib/kube/resources";
import type { Member } from "../fleet/layout";
import { remove, SERVICE_ACCOUNTS } from "../kubernetes/objects";
import type { RunOptions } from "../system/child";
import { chartOf } from "./chart";
import { valuesToDeploy } from "./downstream-values";
import { serveAsFleetAgent } from "./field-manager";
import { releaseAddress } from "./names";
import { answerRelay, POST_RENDERER, postRender } from "./post-render";
import { isSameRelease, listRevisions, MARK, newestOfEach, type Revision } from "./releases";
import type { Deployment } from "./types";

const DEFAULT_HISTORY = 2;

/** An agent's dealings with Helm. */
export class Deployer {
  private server?: Promise<string>;

  constructor(
    private readonly member: Member,
    private readonly upstream: KubeClient,
    private readonly client: KubeClient,
    private readonly signal: AbortSignal,
  ) {}

  /** The newest revision of each release that this agent installed, by name. */
  async ownedReleases() {
    return newestOfEach(await listRevisions(this.client)).filter(
      ({ marks }) => marks[MARK.bundle] && marks[MARK.agentNamespace] === this.member.agentNamespace,
    );
  }

  async deploy(deployment: Deployment) {
    const { metadata, spec } = deployment;
    const options = spec.options ?? {};
    const release = releaseAddress(deployment);
    const content = await this.upstream.get(CONTENTS, { name: spec.deploymentID?.split(":")[0] || "none" });
    const chart = chartOf(content, metadata.name, options.helm?.chart ?? ".", this.marksFor(deployment));
    const account = await this.actAs(options.serviceAccount);
    const [last] = await listRevisions(this.client, release);
    // Whatever `keepResources` says.
    if (last?.status === "uninstalling") await this.uninstall(last);

    const files = {
      ...Object.fromEntries(Object.entries(chart).map(([path, text]) => [`chart/${path}`, text])),
      "values.json": JSON.stringify(await valuesToDeploy(this.client, deployment)),
    };
    const action =
      last && last.status !== "uninstalling"
        ? ["upgrade", "--take-ownership", `--history-max=${options.helm?.maxHistory || DEFAULT_HISTORY}`]
        : ["install", "--create-namespace", `--take-ownership=${options.helm?.takeOwnership ?? false}`];
    const flags = [
      `--namespace=${release.namespace}`,
      `--post-renderer=${POST_RENDERER}`,
      "--disable-openapi-validation",
    ];
    const talk = answerRelay((rendered) => postRender(rendered, metadata.name, options));
    await this.member.plane.host.workspace.withTree(files, (root) => {
      const source = [release.name, join(root, "chart"), `--values=${join(root, "values.json")}`];
      return this.helm([...action, ...source, ...flags, ...account], { talk });
    });
    return (await listRevisions(this.client, release))[0];
  }

  /** Uninstalls a release, or only forgets it if it was deployed with `keepResources` or is an agent's own. */
  async retire(release: Revision) {
    const bundle = release.marks[MARK.bundle] ?? "";
    if (release.marks[MARK.keepResources] !== "true" && !bundle.startsWith("fleet-agent"))
      return this.uninstall(release);
    await this.recordedAccount(release);
    // Fleet looks for records under the bundle's name, so those of a release with a name of its own stay.
    for (const { record, marks } of await listRevisions(this.client, { namespace: release.namespace, name: bundle }))
      if (marks[MARK.bundle] === bundle) await remove(this.client, SECRETS, record);
  }

  private async uninstall(release: Revision) {
    const account = await this.recordedAccount(release);
    await this.helm(["uninstall", release.name, `--namespace=${release.namespace}`, ...account]);
  }

  private async recordedAccount(release: Revision) {
    const revisions = (await listRevisions(this.client, release)).filter(
      (it) => isSameRelease(it, release) && it.marks[MARK.bundle] === release.marks[MARK.bundle],
    );
    return this.actAs(revisions.map(({ marks }) => marks[MARK.serviceAccount]).find(Boolean));
  }

  /** Helm's flags for acting as this account. Throws, before any write, if it does not exist. */
  private async actAs(name?: string) {
    if (!name) return [];
    const namespace = this.member.agentNamespace;
    await this.client.get(SERVICE_ACCOUNTS, { namespace, name });
    return [`--kube-as-user=system:serviceaccount:${namespace}:${name}`];
  }

  private marksFor({ metadata, spec: { options } }: Deployment) {
    const commit = metadata.labels?.[LABEL.commit];
    return {
      [MARK.bundle]: metadata.name,
      [MARK.agentNamespace]: this.member.agentNamespace,
      [MARK.keepResources]: String(options?.keepResources ?? false),
      [MARK.serviceAccount]: options?.serviceAccount ?? "",
      ...(commit && { [MARK.commit]: commit }),
    };
  }

  private async helm(args: string[], options?: RunOptions) {
    const { plane, agent: identity } = this.member;
    this.server ??= serveAsFleetAgent(plane, this.signal);
    const flag = `--kube-apiserver=${await this.server}`;
    return plane.runClient("helm", [...args, flag], { ...options, identity, signal: this.signal });
  }
}
