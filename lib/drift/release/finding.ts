import type { BundleDeployment, ComparePatch, ModifiedResource } from "@/lib/fleet/types";
import type { KubeObject } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import type { DifferenceVerdict, DriftState, Located, ObjectId } from "../types";

/** What is the matter with one object on one cluster. */
export interface ObjectVerdict {
  state: DriftState;
  reason: string;
  /** Whose it is, when it is not owned. */
  owner?: string;
  /** For a false alarm: the YAML that quiets it. */
  snippet?: string;
  /** For a false alarm: nothing is left of what Fleet saw, so its next look will end it. */
  isOutdated?: boolean;
}

export type FleetClaim = "modified" | "missing" | "not-owned" | "extra";

/** A judgement with what it rests on. It holds no secret value, so it can be kept and shown. */
export interface DriftFinding extends ObjectVerdict {
  ref: ObjectId;
  differences: Located[];
  /** Where the live object is not known, this is Fleet's patch. */
  desired?: unknown;
  live?: unknown;
  liveKnown: boolean;
  isHook: boolean;
  fleetClaim?: FleetClaim;
}

const VERDICTS_OF: Partial<Record<DriftState, DifferenceVerdict[]>> = {
  modified: ["drift", "added"],
  "not-owned": ["drift"],
  added: ["added"],
  unknown: ["unknown"],
};

/** The differences that a finding's row stands for. The rest are noise, or have a row of their own. */
export const changesOf = ({ state, differences }: Pick<DriftFinding, "state" | "differences">) =>
  differences.filter(({ verdict }) => VERDICTS_OF[state]?.includes(verdict));

export const refOf = ({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): ObjectId => ({
  apiVersion,
  kind,
  namespace,
  name,
});

export const reportedRef = ({ apiVersion, kind, namespace, name }: ModifiedResource): ObjectId => ({
  apiVersion: String(apiVersion ?? ""),
  kind: String(kind ?? ""),
  namespace: namespace ? String(namespace) : undefined,
  name: String(name ?? ""),
});

export const reportKey = (report: ModifiedResource) => refKey(reportedRef(report));

export function claimOf(report: ModifiedResource | undefined): FleetClaim | undefined {
  if (!report) return undefined;
  if (report.missing) return report.exist ? "not-owned" : "missing";
  return report.delete ? "extra" : "modified";
}

/** A parser's message would quote the patch. */
export function patchOf({ patch }: ModifiedResource): unknown {
  try {
    return JSON.parse(patch ?? "");
  } catch {
    return undefined;
  }
}

/** A deployment, with what is known of its agent. */
export interface DeployedObjectPair {
  deployment: BundleDeployment;
  agentVersion?: string;
  /** Set when the agent has stopped checking in. */
  staleSince?: string;
}

/** A deployment's ignore rules, and the version of the agent that reads them. */
export interface IgnoreRules {
  rules: ComparePatch[];
  version?: string;
}

export const rulingOf = ({ deployment, agentVersion }: DeployedObjectPair): IgnoreRules => ({
  rules: deployment.spec?.options?.diff?.comparePatches ?? [],
  version: agentVersion,
});
