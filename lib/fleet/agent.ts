import type { ReleaseSummary } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { isAgentBundle } from "./release-name";
import type { Cluster } from "./types";
import { workloadVersion } from "./version";

export const AGENT_NAME = "fleet-agent";

/** Fleet's marks on a release. They are annotations of the chart inside the record, not of its Secret. */
export const MARK = {
  bundle: "fleet.cattle.io/bundle-id",
  agentNamespace: "fleet.cattle.io/agent-namespace",
  keepResources: "fleet.cattle.io/keep-resources",
  serviceAccount: "fleet.cattle.io/service-account",
  commit: "fleet.cattle.io/commit",
} as const;

export interface Agent {
  /** Unknown until the agent has checked in or its workload has been read. */
  namespace?: string;
  version?: string;
}

export const isAgentWorkload = ({ kind, metadata }: KubeObject) =>
  metadata.name === AGENT_NAME && ["Deployment", "StatefulSet"].includes(kind);

export function agentOf(cluster: Cluster | undefined, workloads: KubeObject[], fleetVersion?: string): Agent {
  // A management cluster that is itself managed runs two agents. Its own is the one in the "local" namespace.
  const own = workloads.find(({ metadata }) => metadata.namespace === "cattle-fleet-local-system") ?? workloads[0];
  const namespace = cluster?.status?.agent?.namespace || cluster?.spec?.agentNamespace || own?.metadata.namespace;
  const workload = workloads.find(({ metadata }) => metadata.namespace === namespace);
  return { namespace, version: workloadVersion(workload) ?? fleetVersion };
}

/** An agent checks in every 15 minutes by default. After three missed turns, what it last reported is history. */
const STALE_AFTER_MS = 45 * 60_000;

export function staleSince(cluster: Cluster | undefined, now: number): string | undefined {
  const lastSeen = cluster?.status?.agent?.lastSeen;
  return lastSeen && now - Date.parse(lastSeen) > STALE_AFTER_MS ? lastSeen : undefined;
}

export const bundleOfRelease = (release: ReleaseSummary) => release.annotations[MARK.bundle] ?? "";

/** Whether this agent would ever uninstall the release. */
export function isOwnedBy(agent: Agent, release: ReleaseSummary) {
  const bundle = bundleOfRelease(release);
  const installer = release.annotations[MARK.agentNamespace];
  if (!bundle || !installer || isAgentBundle(bundle) || release.status === "uninstalled") return false;
  return !agent.namespace || installer === agent.namespace;
}

/** The spellings are those of Go's `strconv.ParseBool`. */
export const hasKeepMark = (release: ReleaseSummary) =>
  ["1", "t", "T", "TRUE", "true", "True"].includes(release.annotations[MARK.keepResources] ?? "");
