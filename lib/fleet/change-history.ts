import { oncePer } from "@/lib/base/memo";
import { idOf, isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { DEPLOYMENTS } from "@/lib/kube/resources";
import { BUNDLES, CLUSTER_GROUPS, CLUSTERS, GIT_REPOS } from "./types";
import { workloadVersion } from "./version";

const VERSIONS_KEPT = 5;

export interface Earlier<T> {
  object: T;
  /** When it was replaced or deleted. */
  until: string;
}

/** The part of an object whose change can explain a deletion. */
const changeKeyOf = oncePer((object: KubeObject): string | undefined => {
  if (isA(object, CLUSTERS)) return JSON.stringify(Object.entries(object.metadata.labels ?? {}).sort());
  if (isA(object, CLUSTER_GROUPS)) return JSON.stringify([object.spec?.selector, object.metadata.labels]);
  if (isA(object, BUNDLES)) return JSON.stringify([object.spec?.targets, object.spec?.targetRestrictions]);
  if (isA(object, GIT_REPOS)) return JSON.stringify([object.spec?.repo, object.spec?.branch, object.spec?.paths]);
  if (isA(object, DEPLOYMENTS)) return workloadVersion(object) ?? "";
  return undefined;
});

const keyOf = oncePer((object: KubeObject) => `${object.kind}/${idOf(object)}`);

/** What Fleet's objects looked like before their last few changes. Kubernetes keeps no such record. */
export class ChangeHistory {
  private current = new Map<string, { object: KubeObject; changeKey: string }>();
  private readonly past = new Map<string, Earlier<KubeObject>[]>();

  observe(objects: KubeObject[], now: string) {
    const next: typeof this.current = new Map();
    for (const object of objects) {
      const changeKey = changeKeyOf(object);
      if (changeKey !== undefined) next.set(keyOf(object), { object, changeKey });
    }
    for (const [key, { object, changeKey }] of this.current) {
      if (next.get(key)?.changeKey === changeKey) continue;
      this.past.set(key, [{ object, until: now }, ...(this.past.get(key) ?? [])].slice(0, VERSIONS_KEPT));
    }
    this.current = next;
  }

  /** Newest first. */
  earlier<T extends KubeObject>(type: Resource<T>, id: string) {
    return (this.past.get(`${type.kind}/${id}`) ?? []) as Earlier<T>[];
  }

  allEarlier<T extends KubeObject>(type: Resource<T>) {
    return [...this.past.values()].flat().filter((entry): entry is Earlier<T> => isA(entry.object, type));
  }
}
