import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { isA, type KubeObject } from "@/lib/kube/object";

const LARGEST_POOL = 2 ** 21;

/** One bundle's deployments are nearly the same on every cluster, so equal parts are kept once. None is ever changed. */
const pool = new Map<string, unknown>();
let pooledCharacters = 0;

function shared<T>(value: T): T {
  if (!value || (typeof value !== "string" && typeof value !== "object")) return value;
  const key = typeof value === "string" ? `"${value}` : JSON.stringify(value);
  const known = pool.get(key);
  if (known !== undefined) return known as T;
  // Starting afresh costs one more copy of each part, and is far quicker than tracking which were used last.
  pooledCharacters += key.length;
  if (pooledCharacters > LARGEST_POOL) {
    pool.clear();
    pooledCharacters = 0;
  }
  pool.set(key, value);
  return value;
}

function withSharedFields<T>(record: T): T {
  if (!isRecord(record)) return record;
  const copy: Record<string, unknown> = { ...record };
  for (const name in copy) copy[name] = shared(copy[name]);
  return copy as T;
}

const isJob = (entry: unknown): entry is Record<string, unknown> => isRecord(entry) && entry.kind === "Job";

function leanResource(entry: unknown) {
  if (isJob(entry) || !isRecord(entry)) return entry;
  const { createdAt: _, ...rest } = entry;
  return rest;
}

/** The summary's messages can quote the object. */
const leanUnready = ({ apiVersion, kind, namespace, name, summary }: Record<string, unknown>) => ({
  apiVersion,
  kind,
  namespace,
  name,
  summary: { error: isRecord(summary) && summary.error === true },
});

/** Drops what differs on every cluster: Fleet's summaries, and when each object but a Job was made. */
function leanStatus(status: Record<string, unknown>) {
  const { display: _, resourceCounts: __, nonReadyStatus, ...rest } = status;
  if (Array.isArray(nonReadyStatus)) rest.nonReadyStatus = nonReadyStatus.filter(isRecord).map(leanUnready);
  if (Array.isArray(rest.resources)) rest.resources = rest.resources.map(leanResource);
  if (Array.isArray(rest.conditions)) rest.conditions = rest.conditions.map(withSharedFields);
  return withSharedFields(rest);
}

/** A BundleDeployment in a fifth of the memory. Any other object is left as it is. */
export function trimmedDeployment(object: KubeObject): KubeObject {
  if (!isA(object, BUNDLE_DEPLOYMENTS)) return object;
  const { apiVersion, kind, metadata, spec, status } = withoutBookkeeping(object);
  const { name, namespace, labels, finalizers } = metadata;
  const deployment: BundleDeployment = {
    apiVersion: shared(apiVersion),
    kind: shared(kind),
    metadata: Object.assign(metadata, {
      name: shared(name),
      namespace: shared(namespace),
      labels: withSharedFields(labels),
      finalizers: shared(finalizers),
    }),
    spec: withSharedFields(spec),
    status: isRecord(status) ? leanStatus(status) : status,
  };
  return deployment;
}
