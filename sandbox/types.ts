import type { BundleTarget } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import type { Labels } from "@/lib/kube/object";

export interface ClusterSpec {
  name: string;
  labels: Labels;
  /** `secret` has a `kubeConfigSecret`, `none` has no route, and `local` is the management cluster itself. */
  route: "secret" | "none" | "local";
}

export interface SandboxOptions {
  clusters: ClusterSpec[];
  /** The image tag that Fleet's Deployments start with. It does not change how Fleet behaves. */
  fleetVersion?: string;
  /** The node leaves these alone, for a caller that runs their pods itself. */
  ownNamespaces?: string[];
  log?: (line: string) => void;
}

export interface Repo {
  name: string;
  workspace?: string;
  commit: string;
  /** Each is a bundle's folder. The bundle is named `<repo>-<path>`. */
  paths: string[];
  /** The whole git tree, from path to text. */
  files: Record<string, string>;
  targets: BundleTarget[];
  spec?: { targetNamespace?: string; deleteNamespace?: boolean; keepResources?: boolean };
}

export interface SandboxCluster {
  client: KubeClient;
  restartApiServer(): Promise<void>;
  helm(args: string[]): Promise<string>;
  kubectl(args: string[], stdin?: string): Promise<string>;
}

export interface Sandbox {
  fleetKind: "real" | "stand-in";
  /** A temporary folder, removed by `stop`. Each server's log is in `logs/`. */
  dir: string;
  /** A file with the contexts `management`, which is current, and one for each cluster. */
  kubeconfig: string;
  programs: { helm: string; kubectl: string };
  management: SandboxCluster;
  /** `namespace` is where the cluster's BundleDeployments live on the management cluster. */
  cluster(name: string): SandboxCluster & { namespace: string };
  fleet: {
    /** Writes the GitRepo and does what its job does: prunes Bundles, then writes them. */
    push(repo: Repo): Promise<void>;
    /** The job of Fleet v0.3.10, which prunes once for each path. It waits for `afterPath` between them. */
    pushPruningPerPath(repo: Repo, afterPath?: (path: string) => Promise<unknown>): Promise<void>;
    setVersion(version: string): Promise<void>;
    restartController(): Promise<void>;
    stopAgent(cluster: string): Promise<void>;
    startAgent(cluster: string): Promise<void>;
    /** The longest wait between two passes of an agent's release garbage collector. */
    gcIntervalMs: number;
  };
  stop(): Promise<void>;
}

export interface Stoppable {
  stop(): Promise<void> | void;
}
