import { present, someOf } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import type { Fleet } from "@/lib/fleet/fleet";
import { BUNDLES, CLUSTER_GROUPS, CLUSTERS, GIT_REPOS, HELM_OPS, NAMESPACE_MAPPINGS } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { idOf, isA, type KubeObject } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { unmasked } from "./editable";
import { named, typeOf } from "./input";

type Fields = Record<string, unknown>;
type Loose = KubeObject & { spec?: Fields; status?: unknown };

/** A spec that names its source is whole, and what it leaves out is unset. Any other changes only the fields that it has. */
function isWhole(object: KubeObject) {
  if (isA(object, GIT_REPOS)) return Boolean(object.spec?.repo);
  if (isA(object, HELM_OPS)) return Boolean(object.spec?.helm?.chart || object.spec?.helm?.repo);
  return isA(object, BUNDLES) && Boolean(object.spec?.resources);
}

const withoutNulls = <T extends object>(fields: T) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined)) as T;

/** With no namespace, an object means the only one of its name. */
export function liveObject(fleet: Fleet, object: KubeObject): KubeObject | undefined {
  const type = typeOf(object);
  const { name, namespace } = object.metadata;
  if (type === NAMESPACES) return fleet.find(type, name);
  if (namespace) return fleet.find(type, idOf(object));
  const namesakes = fleet.all(type).filter(({ metadata }) => metadata.name === name);
  if (namesakes.length === 1) return namesakes[0];
  const why = namesakes.length
    ? `there are ${someOf(namesakes.map(idOf))}`
    : `there is no such ${type === CLUSTERS ? "cluster" : type.kind} yet`;
  throw new InputError(`${named(object)} needs a metadata.namespace, as ${why}`);
}

/** What the API server would hold once this is applied. */
export function appliedTo(live: Loose | undefined, given: KubeObject): KubeObject {
  const { status: _, ...applied } = (live ? unmasked(given, live) : given) as Loose;
  const { name, namespace, labels, annotations } = applied.metadata;
  const stated = Object.entries({ labels, annotations }).filter(([, value]) => value !== undefined);
  return withoutNulls({
    ...live,
    ...applied,
    metadata: withoutNulls({ name, namespace, ...live?.metadata, ...Object.fromEntries(stated) }),
    spec: withoutNulls({ ...(isWhole(applied) ? {} : live?.spec), ...applied.spec }),
  });
}

const hasEntries = (value: unknown) => isRecord(value) && Object.keys(value).length > 0;

/** `kubectl apply` may remove a field that a file has dropped, so taking it as unchanged must not be silent. */
export function leftOutNote(live: KubeObject, applied: KubeObject): string | undefined {
  const decisive = (object: KubeObject): Fields => {
    const { labels } = object.metadata;
    if (isA(object, CLUSTERS)) return { labels, templateValues: object.spec?.templateValues };
    if (isA(object, CLUSTER_GROUPS)) return { labels, selector: object.spec?.selector };
    if (!isA(object, NAMESPACE_MAPPINGS)) return isA(object, NAMESPACES) ? { labels } : {};
    return { bundleSelector: object.bundleSelector, namespaceSelector: object.namespaceSelector };
  };
  const stated = decisive(applied);
  const fields = present(
    Object.entries(decisive(live)).map(([key, value]) => hasEntries(value) && stated[key] === undefined && key),
  );
  if (!fields.length) return undefined;
  return `${named(live)} is given without ${fields.join(" and ")}, taken here as unchanged. To try removing a field, set it to null.`;
}
