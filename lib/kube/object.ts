export type Labels = Record<string, string>;

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Labels;
  annotations?: Labels;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: {
    manager?: string;
    operation?: string;
    apiVersion?: string;
    time?: string;
    subresource?: string;
    fieldsV1?: object;
  }[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

export interface Secret extends KubeObject {
  type?: string;
  data?: Record<string, string>;
}

/** Where an object lives. Cluster-scoped objects have no namespace, or an empty one. */
export interface Address {
  namespace?: string;
  name: string;
}

/** A kind of object and its path in the API. `T` only types what a client returns for it. */
export interface Resource<T extends KubeObject = KubeObject> {
  /** Gives a stored object in today's format. It is applied to all that is read. */
  migrate?(stored: T): T;
  apiVersion: string;
  kind: string;
  plural: string;
  readonly shape?: T;
}

/** One object, with all that it takes to ask for it again. */
export interface Target extends Address {
  apiVersion: string;
  kind: string;
  plural: string;
  uid: string;
}

export type Kind = Pick<Resource, "apiVersion" | "kind">;

export const resource = <T extends KubeObject>(apiVersion: string, kind: string, plural: string): Resource<T> => ({
  apiVersion,
  kind,
  plural,
});

export const groupOf = (apiVersion: string) => apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

/** The name that `kubectl` and RBAC use, such as `bundles.fleet.cattle.io`. */
export const resourceName = ({ apiVersion, plural }: Resource) =>
  [plural, groupOf(apiVersion)].filter(Boolean).join(".");

export const isA = <T extends KubeObject>(object: KubeObject, type: Resource<T>): object is T =>
  object.kind === type.kind &&
  (object.apiVersion === type.apiVersion || groupOf(object.apiVersion) === groupOf(type.apiVersion));

/** `namespace/name`, or the bare name of a cluster-scoped object. */
export const addressText = ({ namespace, name }: Address) => (namespace ? `${namespace}/${name}` : name);

export const idOf = (object: KubeObject) => addressText(object.metadata);

export const isTerminating = (object: KubeObject) => Boolean(object.metadata.deletionTimestamp);

/** Whether the object of this UID is deleted or being deleted, given what has its name now. */
export const migrated = <T extends KubeObject>(type: Resource<T>, stored: T) => type.migrate?.(stored) ?? stored;

export const isGoing = ({ uid }: Target, live: KubeObject | undefined) =>
  live?.metadata.uid !== uid || isTerminating(live);

export const targetOf = ({ apiVersion, kind, plural }: Resource, { metadata }: KubeObject): Target => ({
  apiVersion,
  kind,
  plural,
  namespace: metadata.namespace,
  name: metadata.name,
  uid: metadata.uid ?? "",
});

/** Kubernetes' own groups have no dot, or end in `k8s.io`. A few of those come as CRDs all the same. */
export const isCustomResource = ({ apiVersion }: Kind) =>
  /^(gateway\.networking|(group)?snapshot\.storage|autoscaling)\.k8s\.io\//.test(apiVersion) ||
  (groupOf(apiVersion).includes(".") && !/(?<!x-)\bk8s\.io$/.test(groupOf(apiVersion)));
