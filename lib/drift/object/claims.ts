import { groupBy } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { listedIn } from "@/lib/kube/managed-fields";
import { childOf } from "@/lib/kube/pointer";
import type { Manager } from "./managers";
import { isTooDeep, isZero } from "./values";

/** What one manager owns at and below one place in the live object. */
export interface FieldOwnership {
  manager: Manager;
  /** That part of its `fieldsV1`. */
  fields: unknown;
  /** It lists nothing below this place. */
  isLeaf: boolean;
  /** It owns something above as a whole, so it may never have sent this part. */
  inherited?: boolean;
}

export const claimOf = (manager: Manager, fields: unknown): FieldOwnership => ({
  manager,
  fields,
  isLeaf: isZero(fields),
});

const entriesOf = ({ fields }: FieldOwnership, prefix: "k:" | "v:") =>
  listedIn(fields, prefix).map(({ id, below }) => ({ id: isTooDeep(id) ? undefined : id, below }));

/** A claim with nothing below it covers the children of an atomic value, and none of any other. */
export function claimsOnField(claims: FieldOwnership[], key: string, isAtomic: boolean): FieldOwnership[] {
  return claims.flatMap((claim): FieldOwnership[] => {
    if (claim.isLeaf) return isAtomic || claim.inherited ? [{ ...claim, inherited: true }] : [];
    const fields = childOf(claim.fields, `f:${key}`);
    return fields ? [claimOf(claim.manager, fields)] : [];
  });
}

/** The keys of a list as `managedFields` shows them: none for a set, and undefined when it does not say. */
export function keysInClaims(claims: FieldOwnership[]) {
  const keyed = claims.flatMap((claim) => entriesOf(claim, "k:")).find(({ id }) => isRecord(id));
  if (keyed) return Object.keys(keyed.id as object);
  return claims.some((claim) => entriesOf(claim, "v:").length) ? [] : undefined;
}

/** Indexes a list's claims once, and then gives those on each item. */
export function claimsOnItems(claims: FieldOwnership[], idOf: (item: unknown) => string, isAtomic: boolean) {
  const onWhole = claims.filter((claim) => claim.isLeaf && (isAtomic || claim.inherited));
  const inherited = onWhole.map((claim) => ({ ...claim, inherited: true }));
  const byId = groupBy(
    claims.flatMap((claim) =>
      [...entriesOf(claim, "k:"), ...entriesOf(claim, "v:")].map(({ id, below }) => ({
        id: idOf(id),
        claim: claimOf(claim.manager, below),
      })),
    ),
    ({ id }) => id,
  );
  return (item: unknown): FieldOwnership[] =>
    byId.size ? [...inherited, ...(byId.get(idOf(item)) ?? []).map(({ claim }) => claim)] : inherited;
}
