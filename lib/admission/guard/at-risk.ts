import type { Subject } from "@/lib/holds/records";
import { addressText, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";

/** One thing that an approval must name. */
export interface Staked {
  key: string;
  createdAt?: string;
}

/** Why the guard refuses a request, unless approvals cover all that it puts at stake. */
export interface Stake {
  reason: string;
  items: Staked[];
  /** Lists what there may be thousands of. It is asked only once the rest is approved. */
  more?: () => Promise<Staked[]>;
  /** Set when something could not be read. */
  isDoubt?: boolean;
}

export interface Objection extends Stake {
  subject: Subject;
}

export const staked = (object: KubeObject): Staked => ({
  key: objectKey(object),
  createdAt: object.metadata.creationTimestamp,
});

export const releaseKey = (release: string) => `uninstall ${release}`;

export const NAMES_SHOWN = 3;

/** How many there are of something, with the first few. `count` is absent when the server only says "more". */
export interface Census {
  count?: number;
  first: KubeObject[];
}

/** The plural of a kind with the kind's own capitals: "NetworkPolicies". */
export function pluralOf({ kind, plural }: { kind: string; plural: string }) {
  const differs = [...plural].findIndex((letter, at) => letter !== kind[at]?.toLowerCase());
  return differs < 0 ? kind.slice(0, plural.length) : kind.slice(0, differs) + plural.slice(differs);
}

export function namesIn({ count, first }: Census) {
  const shown = first.slice(0, NAMES_SHOWN).map(({ metadata }) => addressText(metadata));
  return [...shown, ...(count === shown.length ? [] : ["…"])].join(", ");
}

/** "3 Certificates still exist (shop/web-tls, …)" */
export function stillExist(type: { kind: string; plural: string }, census: Census) {
  const { count, first } = census;
  const amount = count?.toLocaleString("en") ?? `More than ${first.length}`;
  const phrase = count === 1 ? `${type.kind} still exists` : `${pluralOf(type)} still exist`;
  return `${amount} ${phrase} (${namesIn(census)})`;
}
