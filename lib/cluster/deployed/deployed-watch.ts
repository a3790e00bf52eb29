import { groupBy, present, sum, unique } from "@/lib/base/collections";
import { keptIn } from "@/lib/base/memo";
import type { ObjectId } from "@/lib/drift/types";
import { HASH_LABEL } from "@/lib/fleet/types";
import type { Discovery, Served } from "@/lib/kube/discovery";
import { addressText, groupOf, isCustomResource, type Kind, type KubeObject, resourceName } from "@/lib/kube/object";
import { kindKey, refKey } from "@/lib/kube/object-keys";
import { valueAt } from "@/lib/kube/pointer";
import { CRDS } from "@/lib/kube/resources";
import { KindWatch, type Owner } from "./kind-watch";
import { type MaskedObjects, SecretWatch } from "./secret-watch";
import { shortDigest, signatureOf } from "./signature";
import { type SignatureChange, SignatureMirror, type Signed, type WatchSetup } from "./signature-mirror";

/** Discovery and OpenAPI follow a CRD a moment later. */
const CRD_LAG_MS = 2_000;

/** What one check read of one deployment. It is not masked, and only signatures are kept of it. */
export interface Seen {
  /** False when only some objects were read. */
  isWhole: boolean;
  /** The values of Fleet's label on what the release deploys. */
  marks: string[];
  /** `served` is absent for a kind that the cluster lacks. */
  kinds: { type: Kind; served?: Served }[];
  /** `isScaled`: its replicas were judged by the cluster's autoscalers. */
  objects: { ref: ObjectId; live?: KubeObject; isScaled?: boolean }[];
  /** Set if some object `isScaled`. `all` is absent when they could not be read. */
  autoscalers?: { type: Served; all?: KubeObject[] };
}

export const NOTHING_SEEN: Seen = { isWhole: true, marks: [], kinds: [], objects: [] };

/** A watch that does not work, and the deployments that need it. */
export interface WatchGap {
  reason: string;
  /** When it last worked, or 0. */
  heardAt: number;
  deployments: string[];
}

export interface WatchOrder extends Omit<WatchSetup, "client"> {
  onChange(deployment: string, ref: ObjectId): void;
}

interface Interest extends Owner {
  deployment: string;
  kinds: KindWatch<Interest>[];
  unserved: Kind[];
  /** Each with the signature of the autoscalers that aimed at it. */
  scaled: { ref: ObjectId; signature?: number }[];
  /** When its kinds last changed. */
  outdatedAt: number;
}

interface Scaler extends Signed {
  target: string;
}

const targetText = (ref: Pick<ObjectId, "kind" | "namespace" | "name">) => `${ref.kind} ${addressText(ref)}`;

function scalerOf(type: Served, object: KubeObject): Scaler {
  const [kind = "", name = ""] = ["kind", "name"].map((key) => String(valueAt(object, `/spec/scaleTargetRef/${key}`)));
  const target = targetText({ kind, name, namespace: object.metadata.namespace });
  return { signature: signatureOf(type, object), target };
}

function signaturesByTarget(scalers: Iterable<Scaler>) {
  const byTarget = groupBy(scalers, ({ target }) => target);
  return (ref: ObjectId) => sum(byTarget.get(targetText(ref))?.map(({ signature }) => signature) ?? []);
}

const groupOfCrd = (name: string) => name.slice(name.indexOf(".") + 1);

const customKindsOf = ({ kinds, unserved }: Interest) => [
  ...kinds.map(({ type }) => type).filter(isCustomResource),
  ...unserved,
];

/** Watches what the checks of one cluster read, and tells which object of which deployment has changed since. */
export class DeployedWatch {
  /** Grows whenever `dueAt` or `gaps` may answer otherwise. */
  revision = 0;
  private readonly interests = new Map<string, Interest>();
  private readonly kinds = new Map<string, KindWatch<Interest>>();
  private readonly crds: SignatureMirror<Signed>;
  private crdGroups = new Set<string>();
  private crdsChangedAt = 0;
  private autoscalers?: SignatureMirror<Scaler>;
  private readonly secrets: SecretWatch;
  private isStopped = false;

  constructor(
    private readonly setup: WatchSetup,
    private readonly discovery: Discovery,
    private readonly onChange: WatchOrder["onChange"],
  ) {
    // A CRD's status says when it is served.
    const keep = ({ metadata }: KubeObject) => ({ signature: shortDigest(metadata.resourceVersion ?? "") });
    this.crds = new SignatureMirror(setup, CRDS, keep, (changes) => this.noteCrds(changes));
    this.secrets = new SecretWatch(setup, { changed: onChange, stateChanged: () => this.revision++ });
  }

  /** Follows the Secrets that a deployment's findings were masked with. */
  followMasking(deployment: string, masked: MaskedObjects) {
    this.secrets.masked.set(deployment, masked);
  }

  marksOf(deployment: string) {
    return this.interests.get(deployment)?.marks ?? [];
  }

  /** Follows what a check has read. `adjust` starts the watches that this takes. */
  follow(deployment: string, { isWhole, marks, kinds, objects, autoscalers }: Seen) {
    const interest = keptIn(this.interests, deployment, () => ({
      deployment,
      marks,
      unmarked: [],
      kinds: [],
      unserved: [],
      scaled: [],
      outdatedAt: 0,
    }));
    const keys = new Set(objects.map(({ ref }) => refKey(ref)));
    const stays = (ref: ObjectId) => !isWhole && !keys.has(refKey(ref));
    const unmarked = objects.filter(({ live }) => !marks.includes(live?.metadata.labels?.[HASH_LABEL] ?? ""));
    interest.marks = marks;
    interest.unmarked = [...interest.unmarked.filter(stays), ...unmarked.map(({ ref }) => ref)];

    const watches = unique(present(kinds.map(({ served }) => served && this.watchOf(served))));
    for (const watch of isWhole ? interest.kinds : []) watch.drop(interest);
    interest.kinds = unique([...(isWhole ? [] : interest.kinds), ...watches]);
    if (isWhole) interest.unserved = kinds.filter(({ served }) => !served).map(({ type }) => type);
    const byKind = groupBy(objects, ({ ref }) => kindKey(ref));
    for (const watch of watches) watch.expect(interest, byKind.get(kindKey(watch.type)) ?? [], isWhole);

    interest.scaled = interest.scaled.filter(({ ref }) => stays(ref));
    if (autoscalers) this.followScaled(interest, objects, autoscalers);
    this.revision++;
  }

  /** Forgets all other deployments, and starts and stops watches to fit those that are left. */
  adjust(deployments: ReadonlySet<string>) {
    if (this.isStopped) return;
    for (const [deployment, interest] of this.interests) {
      if (deployments.has(deployment)) continue;
      for (const watch of interest.kinds) watch.drop(interest);
      this.interests.delete(deployment);
    }
    for (const [key, watch] of this.kinds) {
      if (watch.owners.size) watch.adjust();
      else if (this.kinds.delete(key)) watch.stop();
    }
    this.secrets.adjust(deployments);
    const interests = [...this.interests.values()];
    if (!interests.some(({ scaled }) => scaled.length)) this.autoscalers?.stop();
    else if (!this.autoscalers?.state) this.autoscalers?.start();
    this.adjustCrds(new Set(interests.flatMap(customKindsOf).map(({ apiVersion }) => groupOf(apiVersion))));
  }

  /** When a deployment whose last whole check began at `checkedAt` needs another, because its kinds changed. */
  dueAt(deployment: string, checkedAt: number) {
    const interest = this.interests.get(deployment);
    if (!interest || interest.outdatedAt >= checkedAt) return -Infinity;
    const settledAt = Math.max(interest.outdatedAt, interest.unserved.length ? this.crdsChangedAt : 0) + CRD_LAG_MS;
    return checkedAt < settledAt ? settledAt : Infinity;
  }

  /** The watches that have failed, or that have been opening since before `patientSince`. */
  gaps(patientSince: number): WatchGap[] {
    const gaps: WatchGap[] = [];
    for (const [{ state, type }, needs] of this.mirrors()) {
      if (!state || (!state.failure && (state.interruptedAt ?? Infinity) > patientSince)) continue;
      gaps.push({
        reason: state.failure?.message ?? `The watch on ${resourceName(type)} is still opening`,
        heardAt: state.heardAt,
        deployments: [...this.interests.values()].filter(needs).map(({ deployment }) => deployment),
      });
    }
    return gaps;
  }

  /** Tries the watches that failed again now. */
  retry() {
    for (const [mirror] of this.mirrors()) mirror.retry();
  }

  stop() {
    this.isStopped = true;
    for (const [mirror] of this.mirrors()) mirror.stop();
  }

  private *mirrors(): Iterable<[Omit<SignatureMirror<Signed>, "items">, needs: (interest: Interest) => unknown]> {
    for (const { mirrors, owners } of this.kinds.values())
      for (const mirror of mirrors) yield [mirror, (interest) => owners.has(interest)];
    yield [this.crds, (interest) => customKindsOf(interest).length];
    yield [this.secrets.mirror, ({ deployment }) => this.secrets.masked.has(deployment)];
    if (this.autoscalers) yield [this.autoscalers, ({ scaled }) => scaled.length];
  }

  private watchOf(type: Served) {
    return keptIn(this.kinds, `${type.apiVersion} ${type.kind}`, () => {
      const watch: KindWatch<Interest> = new KindWatch(this.setup, type, {
        changed: ({ deployment }, ref) => this.onChange(deployment, ref),
        stateChanged: () => {
          this.revision++;
          if (watch.mirrors.some(({ state }) => state?.failure?.status === 404)) this.outdate(watch.owners, type);
        },
      });
      return watch;
    });
  }

  private outdate(interests: Iterable<Interest>, type: Kind) {
    this.discovery.forget(type);
    for (const interest of interests) interest.outdatedAt = Date.now();
  }

  private adjustCrds(groups: Set<string>) {
    if (groups.size && [...groups].every((group) => this.crdGroups.has(group))) return;
    this.crdGroups = groups;
    if (groups.size) this.crds.start({ metadataOnly: true, only: (name) => groups.has(groupOfCrd(name)) });
    else this.crds.stop();
  }

  private noteCrds(changes: SignatureChange<Signed>[]) {
    this.revision++;
    if (!changes.length) return;
    this.crdsChangedAt = Date.now();
    const groups = new Set(changes.map(({ id }) => groupOfCrd(id)));
    // The first list has every CRD as a new one, which is no news to a check that found its kind.
    const altered = new Set(changes.filter(({ before }) => before).map(({ id }) => id));
    for (const { type, owners } of this.kinds.values()) if (altered.has(resourceName(type))) this.outdate(owners, type);
    for (const interest of this.interests.values())
      for (const type of interest.unserved) if (groups.has(groupOf(type.apiVersion))) this.outdate([interest], type);
  }

  private followScaled(interest: Interest, objects: Seen["objects"], { type, all }: Required<Seen>["autoscalers"]) {
    const keep = (object: KubeObject) => scalerOf(type, object);
    this.autoscalers ??= new SignatureMirror(this.setup, type, keep, (changes) => {
      if (!changes.length) this.revision++;
      this.compareScaled(this.interests.values());
    });
    const signatureFor = all && signaturesByTarget(all.map(keep));
    for (const { ref, isScaled } of objects)
      if (isScaled) interest.scaled.push({ ref, signature: signatureFor?.(ref) });
    this.compareScaled([interest]);
  }

  private compareScaled(interests: Iterable<Interest>) {
    if (!this.autoscalers?.isCurrent) return;
    const signatureFor = signaturesByTarget(this.autoscalers.items.values());
    for (const { deployment, scaled } of interests)
      for (const { ref, signature } of scaled) if (signature !== signatureFor(ref)) this.onChange(deployment, ref);
  }
}
