import { valueAt } from "@/lib/kube/pointer";
import { type DataPair, type DataVerdict, drift } from "./data";

/** The cluster that one side is deployed on. */
export interface ClusterIdentity {
  /** Fleet's `NAMESPACE/NAME`. */
  id: string;
  /** Rancher's, such as `c-m-4kq2x`. Only a Cluster that Rancher made says what they are. */
  rancherId?: string;
  displayName?: string;
}

export interface ValueAtPath {
  values: unknown;
  /** Absent for a file. */
  cluster?: ClusterIdentity;
}

const CLUSTER_ID = "/global/cattle/clusterId";
const CLUSTER_NAME = "/global/cattle/clusterName";

/** What Rancher's pages and its Terraform provider add to an App's values. Fleet adds nothing. */
const SCOPES = new Map([
  [CLUSTER_ID, "cluster"],
  [CLUSTER_NAME, "cluster"],
  ["/global/cattle/systemProjectId", "cluster"],
  ["/global/cattle/rkePathPrefix", "cluster"],
  ["/global/cattle/rkeWindowsPathPrefix", "cluster"],
  ["/global/cattle/windows/enabled", "cluster"],
  ["/global/cattle/url", "server"],
  ["/global/cattle/systemDefaultRegistry", "registry"],
  ["/global/systemDefaultRegistry", "registry"],
]);

const injected = (reason: string): DataVerdict => ({ verdict: "injected", reason });
const ONE_SIDED = injected("Rancher adds it when it installs a chart.");

const isUnset = (value: unknown) => value === undefined || value === null || value === "";

export const leadsToInjected = (path: string) => [...SCOPES.keys()].some((key) => key.startsWith(`${path}/`));

/** Whether a value names its cluster, or `undefined` when nothing says. */
function namesCluster(path: string, value: unknown, { id, rancherId, displayName }: ClusterIdentity) {
  const known = path === CLUSTER_ID ? [rancherId] : [displayName, rancherId];
  if (path === CLUSTER_ID && rancherId) return value === rancherId;
  if ([...known, id.split("/").at(-1)].includes(value as string)) return true;
  return known[0] ? false : undefined;
}

function standingOf(path: string, { values, cluster }: ValueAtPath): boolean | undefined {
  const value = valueAt(values, path);
  if (!cluster || isUnset(value)) return undefined;
  if (path !== CLUSTER_ID && path !== CLUSTER_NAME) return true;
  // Rancher writes the two together, so the right name vouches for an ID that cannot be checked.
  return (
    namesCluster(path, value, cluster) ??
    ((path === CLUSTER_ID && standingOf(CLUSTER_NAME, { values, cluster })) || undefined)
  );
}

/** Rancher never takes a registry away, and between two deployed releases the images come from another place. */
function judgeRegistry({ left, right }: DataPair, isLeftDeployed: boolean) {
  if (isUnset(left) && (isUnset(right) || !isLeftDeployed)) return ONE_SIDED;
  return drift("The two sides take their images from different registries.");
}

/** For two values that differ. Gives nothing where Rancher is no explanation. */
export function judgeInjected(pair: DataPair, left: ValueAtPath, right: ValueAtPath): DataVerdict | undefined {
  const scope = SCOPES.get(pair.path);
  const values = [pair.left, pair.right];
  if (!scope || values.some((value) => typeof value === "object" && value !== null)) return undefined;
  if (scope === "registry") return judgeRegistry(pair, Boolean(left.cluster));
  // A file is meant for the cluster that it is compared with.
  const sides = [{ ...left, cluster: left.cluster ?? right.cluster }, right];
  const standings = sides.map((side) => standingOf(pair.path, side));
  if (standings.includes(false)) return drift("Rancher sets this key, but the value is not that of its cluster.");
  if (values.some(isUnset)) return ONE_SIDED;
  if (scope !== "cluster" || sides[0]?.cluster?.id === right.cluster?.id) return undefined;
  return standings.every(Boolean)
    ? injected("Rancher gives each cluster its own value.")
    : {
        verdict: "unknown",
        reason: "Rancher sets it for each cluster, and Fleet's Cluster does not say which is right.",
      };
}
