import { join } from "node:path";
import { text } from "node:stream/consumers";
import { KubeConfig } from "@kubernetes/client-node";
import { KubeClient } from "@/lib/kube/client";
import { Transport } from "@/lib/kube/transport";
import type { RunOptions } from "../system/child";
import type { SandboxCluster, Stoppable } from "../types";
import type { Identity } from "./credentials";
import { apiServer, controllerManager, type Host, LAZY_GO_GC } from "./servers";

export const ADMIN = { user: "admin" };
export const CONTROLLER_MANAGER = { user: "system:kube-controller-manager" };

/** One cluster's API server and controller manager, and the ways to reach them. */
export class ControlPlane {
  readonly server: string;
  readonly client: KubeClient;
  private readonly kubeconfigFiles = new Map<string, string>();
  private running?: Stoppable;

  constructor(
    readonly host: Host,
    readonly name: string,
    private readonly port: number,
  ) {
    this.server = `https://127.0.0.1:${port}`;
    this.client = this.clientFor(ADMIN);
  }

  kubeconfigText(identity: Identity, namespace?: string) {
    return this.host.credentials.kubeconfig(identity, [{ context: this.name, server: this.server, namespace }]);
  }

  kubeconfigFile(identity: Identity) {
    const user = identity.impersonate ?? identity.user;
    // Written once, since a program may be reading it. A colon would split the path in KUBECONFIG.
    const file =
      this.kubeconfigFiles.get(user) ??
      this.host.workspace.write(`users/${this.name}/${user.replaceAll(":", "_")}`, this.kubeconfigText(identity));
    this.kubeconfigFiles.set(user, file);
    return file;
  }

  clientFor(identity: Identity) {
    const client = new KubeClient(this.configFor(identity));
    this.host.workspace.own({ stop: () => client.close() });
    return client;
  }

  async startApiServer() {
    const probe = new Transport(this.configFor(ADMIN));
    const isReady = async () => text(await probe.open({ method: "GET", path: "/readyz", action: "check readiness" }));
    this.running = await this.host.workspace
      .serve(`${this.name}-apiserver`, apiServer(this.host, this.name, this.port), isReady)
      .finally(() => probe.close());
  }

  async startControllerManager() {
    const command = controllerManager(this.host, this.kubeconfigFile(CONTROLLER_MANAGER));
    await this.host.workspace.serve(`${this.name}-controller-manager`, command);
  }

  /** Runs with folders of its own, so that the user's plugins, settings and caches play no part. */
  runClient(program: "helm" | "kubectl", args: string[], options: RunOptions & { identity?: Identity } = {}) {
    const { workspace, programs } = this.host;
    const home = join(workspace.dir, "clients");
    const env = {
      ...LAZY_GO_GC,
      KUBECONFIG: this.kubeconfigFile(options.identity ?? ADMIN),
      KUBECACHEDIR: join(home, "cache"),
      HELM_CACHE_HOME: home,
      HELM_CONFIG_HOME: home,
      HELM_PLUGINS: join(home, "plugins"),
      HELM_DRIVER: "secret",
      HELM_KUBECONTEXT: this.name,
    };
    return workspace.run({ program: programs[program], args, env }, options);
  }

  handle(): SandboxCluster {
    return {
      client: this.client,
      restartApiServer: async () => {
        await this.running?.stop();
        await this.startApiServer();
      },
      helm: (args) => this.runClient("helm", args),
      kubectl: (args, stdin) => this.runClient("kubectl", args, { stdin }),
    };
  }

  private configFor(identity: Identity) {
    const config = new KubeConfig();
    config.loadFromString(this.kubeconfigText(identity));
    return config;
  }
}
