import { InputError } from "@/lib/base/errors";
import { shapeProblem } from "@/lib/fleet/shape";
import { hasValidSelectors } from "@/lib/fleet/targeting";
import {
  BUNDLES,
  CLUSTER_GROUPS,
  CLUSTERS,
  FLEET_GROUP,
  GIT_REPOS,
  HELM_OPS,
  NAMESPACE_MAPPINGS,
} from "@/lib/fleet/types";
import { parseHelmYaml } from "@/lib/helm/yaml";
import { type Address, groupOf, idOf, isA, type KubeObject, type Resource, resourceName } from "@/lib/kube/object";
import { objectsInFile, separateDocuments } from "@/lib/kube/object-files";
import { NAMESPACES } from "@/lib/kube/resources";

export const TYPES: Resource[] = [
  CLUSTERS,
  CLUSTER_GROUPS,
  GIT_REPOS,
  HELM_OPS,
  BUNDLES,
  NAMESPACE_MAPPINGS,
  NAMESPACES,
];
const KINDS = TYPES.map(({ kind }) => kind).join(", ");

export interface ObjectToDelete extends Address {
  type: Resource;
}

/** A change to try. */
export interface Proposal {
  apply: KubeObject[];
  delete: ObjectToDelete[];
}

export const named = (object: KubeObject) => `${object.kind} ${idOf(object)}`;

export function typeOf(object: KubeObject): Resource {
  const type = TYPES.find((candidate) => isA(object, candidate));
  if (type) return type;
  throw new InputError(`${named(object)} (${object.apiVersion}) is not of a kind that Fleet deploys by: ${KINDS}`);
}

/** `fleet apply` prints these beside a Bundle. They change git, and no deployment. */
const isImageScan = ({ apiVersion, kind }: KubeObject) => kind === "ImageScan" && groupOf(apiVersion) === FLEET_GROUP;

export function checked(object: KubeObject) {
  typeOf(object);
  if (!object.metadata.name) throw new InputError(`a ${object.kind} in it has no metadata.name`);
  const problem = shapeProblem(object);
  if (problem) throw new InputError(`${named(object)} has a wrong field. ${problem}`);
  if (hasValidSelectors(object)) return object;
  throw new InputError(
    `${named(object)} has a selector that Fleet cannot parse. In and NotIn need values, and Exists and DoesNotExist take none`,
  );
}

/** The objects of one file. What it throws can follow "Cannot read FILE: ". */
export function objectsToApply(text: string, limit?: { mebibytes: number }): KubeObject[] {
  const objects = parseHelmYaml(separateDocuments(text), limit).flatMap((document) => objectsInFile(document));
  // A `fleet apply` that fails prints nothing, and that must not pass for no change.
  if (!objects.length) throw new InputError("it holds no object");
  return objects.filter((object) => !isImageScan(object)).map(checked);
}

const spellings = (type: Resource) =>
  [type.kind, type.plural, resourceName(type), `${type.kind}.${groupOf(type.apiVersion)}`].map((name) =>
    name.toLowerCase(),
  );

/** `KIND/NAMESPACE/NAME`, or `Namespace/NAME`. */
export function referenceIn(text: string): ObjectToDelete {
  const [kind = "", ...rest] = text.split("/").map((part) => part.trim());
  const type = TYPES.find((candidate) => spellings(candidate).includes(kind.toLowerCase()));
  if (!type && rest.length) throw new InputError(`"${kind}" is not one of the kinds ${KINDS}`);
  const [name, namespace, ...surplus] = rest.filter(Boolean).reverse();
  if (type && name && !surplus.length && Boolean(namespace) === (type !== NAMESPACES)) return { type, namespace, name };
  throw new InputError(
    `Name an object as ${type === NAMESPACES ? "Namespace/NAME" : "KIND/NAMESPACE/NAME"}, not "${text}"`,
  );
}
