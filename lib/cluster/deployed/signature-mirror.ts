import type { KubeClient, ListOptions } from "@/lib/kube/client";
import type { KubeObject, Resource } from "@/lib/kube/object";
import { Mirror } from "@/lib/kube/watch";

const LONGEST_RETRY_MS = 30_000;

/** What the watches of one cluster have in common. */
export interface WatchSetup {
  client: KubeClient;
  /** Resolves when the next list may be sent. */
  spend(): Promise<void>;
  /** How long to wait before asking again for a watch that was refused. */
  whileRefusedMs: number;
}

export interface Signed {
  signature: number;
}

export interface SignatureChange<V> {
  id: string;
  before?: V;
  after?: V;
}

export interface Selection extends ListOptions {
  only?: (id: string) => boolean;
}

/** A `Mirror` that tells which signatures changed, also across a new list or a new selection. */
export class SignatureMirror<V extends Signed> {
  private mirror?: Mirror<KubeObject, V>;
  private selection: Selection = {};
  items = new Map<string, V>();

  /** `onChange` is also called, with no changes, when the watch fails or recovers. */
  constructor(
    private readonly setup: WatchSetup,
    readonly type: Resource,
    private readonly keep: (object: KubeObject) => V,
    private readonly onChange: (changes: SignatureChange<V>[]) => void,
  ) {}

  /** Absent while it is stopped. */
  get state(): Pick<Mirror<KubeObject>, "failure" | "heardAt" | "interruptedAt"> | undefined {
    return this.mirror;
  }

  /** Whether an object that `items` lacks does not exist. */
  get isCurrent() {
    return Boolean(this.mirror?.synced && !this.mirror.failure);
  }

  /** Lists anew, in place of any watch that runs. */
  start(selection = this.selection) {
    const { client, spend, whileRefusedMs } = this.setup;
    this.mirror?.stop();
    this.selection = selection;
    const mirror: Mirror<KubeObject, V> = new Mirror(client, this.type, {
      ...selection,
      sharesConnection: true,
      keep: this.keep,
      beforeList: spend,
      whileRefusedMs,
      longestRetryMs: LONGEST_RETRY_MS,
      onChange: (change, id) => {
        if (mirror !== this.mirror) return;
        if (!change || !id) this.onChange(mirror.synced ? this.replace(mirror.items) : []);
        else if (differs(change)) this.onChange([{ id, ...change }]);
      },
    });
    this.mirror = mirror;
  }

  retry() {
    this.mirror?.retry();
  }

  stop() {
    this.mirror?.stop();
    this.mirror = undefined;
    this.items = new Map();
  }

  private replace(items: Map<string, V>) {
    const earlier = this.items;
    this.items = items;
    const ids = items === earlier ? [] : [...new Set([...earlier.keys(), ...items.keys()])];
    return ids.map((id) => ({ id, before: earlier.get(id), after: items.get(id) })).filter(differs);
  }
}

const differs = ({ before, after }: { before?: Signed; after?: Signed }) => before?.signature !== after?.signature;
