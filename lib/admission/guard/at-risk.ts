import type { Subject } from "@/lib/holds/records";
import { addressText, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";

/** One thing that an approval must name. */
export interface ObjectAtRisk {
  key: string;
  createdAt?: string;
}

/** Why the guard refuses a request, unless approvals cover all that it puts at stake. */
export interface AtRisk {
  reason: string;
  items: ObjectAtRisk[];
  /** Lists what there may be thousands of. It is asked only once the rest is approved. */
  more?: () => Promise<ObjectAtRisk[]>;
  /** Set when something could not be read. */
  isDoubt?: boolean;
}

export interface RefusalReason extends AtRisk {
  subject: Subject;
}

export const objectAtRisk = (object: KubeObject): ObjectAtRisk => ({
  key: objectKey(object),
  createdAt: object.metadata.creationTimestamp,
});

export const releaseKey = (release: string) => `uninstall ${release}`;

export const NAMES_SHOWN = 3;

/** How many there are of something, with the first few. `count` is absent when the server only says "more". */
export interface ObjectCount {
  count?: number;
  first: KubeObject[];
}

/** The plural of a kind with the kind's own capitals: "NetworkPolicies". */
export function pluralOf({ kind, plural }: { kind: string; plural: string }) {
  const differs = [...plural].findIndex((letter, at) => letter !== kind[at]?.toLowerCase());
  return differs < 0 ? kind.slice(0, plural.length) : kind.slice(0, differs) + plural.slice(differs);
}

export function namesIn({ count, first }: ObjectCount) {
  const shown = first.slice(0, NAMES_SHOWN).map(({ metadata }) => addressText(metadata));
  return [...shown, ...(count === shown.length ? [] : ["…"])].join(", ");
}

/** "3 Certificates still exist (shop/web-tls, …)" */
export function stillExist(type: { kind: string; plural: string }, objectCount: ObjectCount) {
  const { count, first } = objectCount;
  const amount = count?.toLocaleString("en") ?? `More than ${first.length}`;
  const phrase = count === 1 ? `${type.kind} still exists` : `${pluralOf(type)} still exist`;
  return `${amount} ${phrase} (${namesIn(objectCount)})`;
}
