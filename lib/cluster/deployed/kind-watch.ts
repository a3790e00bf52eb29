import { present, unique } from "@/lib/base/collections";
import type { ObjectId } from "@/lib/drift/types";
import { HASH_LABEL } from "@/lib/fleet/types";
import type { Served } from "@/lib/kube/discovery";
import { type Address, addressText, type KubeObject } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { needsBody, signatureOf } from "./signature";
import { type SignatureChange, SignatureMirror, type Signed, type WatchSetup } from "./signature-mirror";

const RESTARTS_APART_MS = 30_000;

/** Which objects are one deployment's. */
export interface Owner {
  /** The values of Fleet's label on what it deploys. */
  marks: string[];
  /** Those that are absent or lack that label, such as a hook's. */
  unmarked: ObjectId[];
}

interface Marked extends Signed {
  mark?: string;
}

/** What a check saw of this kind, until the watch can be held against it. */
interface Read {
  signatures: Map<string, number | undefined>;
  /** The check also listed the kind, so it saw every object with the owner's label. */
  isWhole: boolean;
}

export interface KindEvents<O> {
  changed(owner: O, ref: ObjectId): void;
  /** A watch failed or recovered. */
  stateChanged(): void;
}

function addressOf(id: string): Address {
  const [first = "", name] = id.split("/");
  return name ? { namespace: first, name } : { name: first };
}

const theOnly = <T>(values: T[]) => (unique(values).length === 1 ? values[0] : undefined);

/** One kind on one cluster: a watch on the objects with Fleet's label, and one more while some wanted object has none. */
export class KindWatch<O extends Owner> {
  readonly owners = new Set<O>();
  readonly mirrors: [labelled: SignatureMirror<Marked>, unlabelled: SignatureMirror<Marked>];
  private readonly reads = new Map<O, Read>();
  /** The unlabelled objects that are watched. */
  private covered = new Set<string>();
  /** A read found these otherwise than the watch has them, and no event has come since. */
  private readonly disputed = new Set<string>();
  private restartedAt = 0;

  constructor(
    setup: WatchSetup,
    readonly type: Served,
    private readonly events: KindEvents<O>,
  ) {
    const keep = (object: KubeObject): Marked => ({
      signature: signatureOf(type, object),
      mark: object.metadata.labels?.[HASH_LABEL],
    });
    const mirror = () => new SignatureMirror(setup, type, keep, (changes) => this.note(changes));
    this.mirrors = [mirror(), mirror()];
  }

  /** Tells of each object that is no longer as the check saw it. So no edit is lost between a read and a watch's start. */
  expect(owner: O, seen: { ref: ObjectId; live?: KubeObject }[], isWhole: boolean) {
    this.owners.add(owner);
    const read = (!isWhole && this.reads.get(owner)) || { signatures: new Map(), isWhole };
    for (const { ref, live } of seen) read.signatures.set(addressText(ref), live && signatureOf(this.type, live));
    this.reads.set(owner, read);
    this.compareReads();
  }

  drop(owner: O) {
    this.owners.delete(owner);
    this.reads.delete(owner);
  }

  /** Starts and stops watches, to fit what the owners need now. */
  adjust() {
    const [labelled, unlabelled] = this.mirrors;
    const metadataOnly = !needsBody(this.type);
    if (!labelled.state) labelled.start({ labelSelector: HASH_LABEL, metadataOnly });
    const wanted = [...this.owners].flatMap((owner) => this.unmarkedOf(owner));
    if (!wanted.length) {
      unlabelled.stop();
      this.covered.clear();
    }
    if (wanted.every((id) => this.covered.has(id))) return;
    const covered = new Set(wanted);
    const addresses = wanted.map(addressOf);
    const name = theOnly(addresses.map((address) => address.name));
    this.covered = covered;
    unlabelled.start({
      labelSelector: `!${HASH_LABEL}`,
      metadataOnly,
      namespace: theOnly(addresses.map(({ namespace }) => namespace)),
      fieldSelector: name && `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`,
      only: (id) => covered.has(id),
    });
  }

  stop() {
    for (const mirror of this.mirrors) mirror.stop();
  }

  private unmarkedOf({ unmarked }: O) {
    return unmarked.filter((ref) => kindKey(ref) === kindKey(this.type)).map(addressText);
  }

  private note(changes: SignatureChange<Marked>[]) {
    for (const { id } of changes) this.disputed.delete(id);
    for (const owner of changes.length ? this.owners : []) {
      const read = this.reads.get(owner);
      const unmarked = new Set(this.unmarkedOf(owner));
      for (const { id, before, after } of changes) {
        const isOwn = unmarked.has(id) || present([before?.mark, after?.mark]).some((it) => owner.marks.includes(it));
        if (isOwn && !read?.isWhole && !read?.signatures.has(id)) this.tell(owner, id);
      }
    }
    this.compareReads();
    if (!changes.length) this.events.stateChanged();
  }

  private compareReads() {
    const [labelled, unlabelled] = this.mirrors;
    for (const [owner, read] of labelled.isCurrent ? this.reads : []) {
      if (!this.unmarkedOf(owner).every((id) => unlabelled.isCurrent && this.covered.has(id))) continue;
      this.reads.delete(owner);
      this.compare(owner, read);
    }
  }

  private compare(owner: O, { signatures, isWhole }: Read) {
    const [labelled, unlabelled] = this.mirrors;
    for (const [id, { mark = "" }] of isWhole ? labelled.items : [])
      if (owner.marks.includes(mark) && !signatures.has(id)) this.tell(owner, id);
    for (const [id, signature] of signatures) {
      if ((labelled.items.get(id) ?? unlabelled.items.get(id))?.signature === signature) this.disputed.delete(id);
      else this.dispute(owner, id);
    }
  }

  /** Either side may be the older one. When a second read differs too, the watch has stopped without a word. */
  private dispute(owner: O, id: string) {
    this.tell(owner, id);
    if (this.disputed.has(id) && Date.now() > this.restartedAt + RESTARTS_APART_MS) {
      this.restartedAt = Date.now();
      for (const mirror of this.mirrors) if (mirror.state) mirror.start();
    }
    this.disputed.add(id);
  }

  private tell(owner: O, id: string) {
    this.events.changed(owner, { apiVersion: this.type.apiVersion, kind: this.type.kind, ...addressOf(id) });
  }
}
