import { createHash } from "node:crypto";
import type { ControlPlane } from "../kubernetes/control-plane";
import { type Identity, serviceAccount } from "../kubernetes/credentials";
import type { ClusterSpec, Repo, Stoppable } from "../types";

export const SYSTEM_NAMESPACE = "cattle-fleet-system";
export const DEFAULT_WORKSPACE = "fleet-default";
export const CONTROLLER = { user: serviceAccount(SYSTEM_NAMESPACE, "fleet-controller") };
export const GIT_CONTROLLER = { user: serviceAccount(SYSTEM_NAMESPACE, "gitjob") };

/** Agents add up to as much again at random. */
export const GC_BASE_INTERVAL_MS = 2_000;
/** A new Secret with this label has the stand-in's agent collect garbage once it is idle. Fleet's own ignores it. */
export const COLLECT_NOW = "sandbox.holdfast.internal/collect-now";

/** Where Fleet keeps one cluster's objects, and who its agent is. */
export function layoutOf(spec: ClusterSpec) {
  const isLocal = spec.route === "local";
  const workspace = isLocal ? "fleet-local" : DEFAULT_WORKSPACE;
  const agentNamespace = isLocal ? "cattle-fleet-local-system" : SYSTEM_NAMESPACE;
  const suffix = createHash("sha256").update(`${workspace}/${spec.name}`).digest("hex").slice(0, 12);
  const namespace = `cluster-${workspace}-${spec.name}-${suffix}`;
  return {
    ...spec,
    workspace,
    namespace,
    agentNamespace,
    agent: { user: serviceAccount(agentNamespace, "fleet-agent") },
    agentUpstream: { user: serviceAccount(namespace, "request-agent") },
  };
}

export type Member = ReturnType<typeof layoutOf> & { plane: ControlPlane };

export type PlacedRepo = Repo & { workspace: string };

/** The parts that differ between Fleet's own programs and the stand-in. */
export interface FleetRuntime {
  kind: "real" | "stand-in";
  installCrds(): Promise<void>;
  startController(): Promise<Stoppable>;
  startAgent(member: Member): Promise<Stoppable>;
  /** `fleet apply`. */
  apply(repo: PlacedRepo, identity: Identity): Promise<void>;
}
