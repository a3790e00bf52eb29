import { Fleet } from "@/lib/fleet/fleet";
import type { Targeting } from "@/lib/fleet/targeting";
import type { Bundle, Cluster } from "@/lib/fleet/types";
import { idOf, type KubeObject } from "@/lib/kube/object";
import type { Cause } from "@/lib/plan/types";

/** One object that the proposal writes or deletes. */
export interface ObjectEdit {
  before?: KubeObject;
  after?: KubeObject;
}

/** What a change does to one bundle on one cluster. A `Targeting` is why it is no longer deployed there. */
export type Effect = "removed" | "doubted" | "installed" | "upgraded" | Targeting;

export type Explain = (draft: FleetDraft, place: { bundle: Bundle; cluster: Cluster }, effect: Effect) => Cause;

const keyOf = (object: KubeObject) => `${object.kind} ${idOf(object)}`;

/** The management cluster while a change is worked into it, with what could not be worked out. */
export class FleetDraft {
  readonly edits: ObjectEdit[] = [];
  /** What the proposal names, also where it turns out to change nothing. */
  readonly subjects: KubeObject[] = [];
  /** Why a Bundle may lose its releases, by its id, where only the git tree could settle it. */
  readonly doubts = new Map<string, string>();
  readonly unknowns: string[] = [];
  readonly notes: string[] = [];
  /** Namespaces of the management cluster that go, but for those that only hold a Cluster's deployments. */
  readonly namespaces: { namespace: KubeObject; edit: ObjectEdit }[] = [];
  private readonly written = new Map<string, KubeObject | undefined>();
  private current?: Fleet;

  constructor(
    readonly before: Fleet,
    readonly explain: Explain,
    /** Set when its author may not read secrets. */
    readonly isUntrusted = false,
  ) {}

  /** An object that nothing has touched is the same object in both fleets. */
  get after(): Fleet {
    this.current ??= new Fleet([
      ...this.before.objects.filter((object) => !this.written.has(keyOf(object))),
      ...[...this.written.values()].filter((object) => object !== undefined),
    ]);
    return this.current;
  }

  put(object: KubeObject) {
    this.written.set(keyOf(object), object);
    this.current = undefined;
  }

  remove(object: KubeObject) {
    this.written.set(keyOf(object), undefined);
    this.current = undefined;
  }
}
