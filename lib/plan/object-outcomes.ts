import { addressText, isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { objectKey, refKey } from "@/lib/kube/object-keys";
import { CLAIMS } from "@/lib/kube/resources";
import type { ClusterIndex } from "./cluster-index";
import { OUTCOMES } from "./constants";
import { losesData, storageOf } from "./storage";
import type { ObjectRef, Outcome, PlannedObject } from "./types";
import { isShortLived, mountersOf } from "./workloads";

interface Entry {
  object: KubeObject;
  outcome: Outcome;
  reason: string;
  because?: KubeObject;
}

export const isGone = (outcome: Outcome | undefined) => outcome === "deleted" || outcome === "destroyed";

export const refOf = ({ apiVersion, kind, metadata }: KubeObject): ObjectRef => ({
  apiVersion,
  kind,
  namespace: metadata.namespace ?? "",
  name: metadata.name,
});

const byKey = (a: ObjectRef, b: ObjectRef) => refKey(a).localeCompare(refKey(b));

export const described = (object: KubeObject) => `${object.kind} ${addressText(object.metadata)}`;

/** The outcomes found so far on one cluster. An outcome only ever gets worse, so the order of rules cannot hide one. */
export class ObjectOutcomes {
  /** In the order that they went. A loop over this also visits what is added while it runs. */
  readonly gone = new Set<KubeObject>();
  /** The volumes that go whatever their reclaim policy. */
  readonly destroyedByDriver = new Set<KubeObject>();
  /** What a rule needed to look at and could not. */
  readonly doubts = new Set<string>();
  private readonly entries = new Map<string, Entry>();

  /** `read` is what was really read, where `index` also has what an upgrade would write. */
  constructor(
    readonly index: ClusterIndex,
    private readonly read = index,
  ) {}

  mark(object: KubeObject, outcome: Outcome, reason: string, because?: KubeObject) {
    const current = this.outcomeOf(object);
    if (current && OUTCOMES.indexOf(current) <= OUTCOMES.indexOf(outcome)) return;
    this.entries.set(objectKey(object), { object, outcome, reason, because });
    if (isGone(outcome)) this.gone.add(object);
  }

  remove(object: KubeObject, reason: string, because?: KubeObject) {
    this.mark(object, losesData(this.index, object) ? "destroyed" : "deleted", reason, because);
  }

  /** A worse outcome for the same cause. */
  worsen(object: KubeObject, outcome: Outcome, more: string) {
    const entry = this.entries.get(objectKey(object));
    this.mark(object, outcome, entry ? `${entry.reason}. ${more}` : more, entry?.because);
  }

  /** All objects of a kind, noting a doubt when finding none proves nothing. */
  search<T extends KubeObject>(type: Pick<Resource<T>, "apiVersion" | "kind" | "shape">): T[] {
    const { index, read } = this;
    if ((read.objects.length || read.inventory.isFromManifests) && !read.isComplete(type))
      this.doubts.add(`No ${type.kind} was read, so any that go with this are unknown`);
    return index.all(type);
  }

  outcomeOf(object: KubeObject | undefined) {
    return object && this.entries.get(objectKey(object))?.outcome;
  }

  goes(object: KubeObject | undefined) {
    return isGone(this.outcomeOf(object));
  }

  /** Gone or broken: whatever needs it loses it. */
  fails(object: KubeObject | undefined) {
    return this.goes(object) || this.outcomeOf(object) === "broken";
  }

  /** Worst first, and in a stable order. */
  planned(): PlannedObject[] {
    return [...this.entries.values()]
      .filter(({ object, because, outcome }) => !(because && isGone(outcome) && isShortLived(object)))
      .map(({ object, outcome, reason, because }) => {
        const cause = this.listedCause(because);
        const storage = storageOf(this.index, object);
        const mountedBy = isA(object, CLAIMS) ? mountersOf(this.index, object).map(refOf).sort(byKey) : undefined;
        return { ...refOf(object), outcome, reason, because: cause && refOf(cause), storage, mountedBy };
      })
      .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || byKey(a, b));
  }

  private listedCause(object: KubeObject | undefined): KubeObject | undefined {
    const above = object && isShortLived(object) ? this.entries.get(objectKey(object))?.because : undefined;
    return above ? this.listedCause(above) : object;
  }
}
