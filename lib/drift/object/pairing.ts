import { groupBy } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { below, childOf } from "@/lib/kube/pointer";
import { claimsOnItems, keysInClaims } from "./claims";
import { type ComparedField, fieldNameOf } from "./compared-field";
import { canonicalTextOf, isComposite, isZero, itemsOf, schemaBelow } from "./values";

/** Lists without keys whose order means nothing, and which an API server may sort. */
const MULTISETS = new Set([
  "Endpoints.subsets",
  "EndpointSubset.addresses",
  "EndpointSubset.notReadyAddresses",
  "EndpointSubset.ports",
  "HorizontalPodAutoscalerSpec.metrics",
]);

export const isMultiset = (list: ComparedField) => MULTISETS.has(fieldNameOf(list));

/** Undefined for a list whose items are known by position. */
export const keysOfList = ({ schema, claims }: ComparedField) =>
  schema?.type === "list" ? schema.keys : keysInClaims(claims);

function identifierFor({ schema }: ComparedField, keys: string[] = []) {
  const keyOf = (item: unknown, key: string) =>
    childOf(item, key) || (schemaBelow(schema?.element, key)?.default ?? "") || "";
  return (item: unknown) =>
    keys.length && isRecord(item)
      ? JSON.stringify(keys.map((key) => keyOf(item, key)))
      : canonicalTextOf(item, schema?.element);
}

/** Makes the compared field of a desired item, of a live one, or of a pair. */
export function itemFieldsOf(list: ComparedField) {
  const keys = keysOfList(list);
  const claimsOn = claimsOnItems(list.claims, identifierFor(list, keys), !keys);
  return (desiredAt: number | undefined, liveAt: number | undefined): ComparedField => {
    const live = liveAt === undefined ? undefined : itemsOf(list.live)[liveAt];
    return {
      context: list.context,
      parent: list,
      key: liveAt ?? desiredAt ?? 0,
      desired: desiredAt === undefined ? undefined : itemsOf(list.desired)[desiredAt],
      live,
      desiredPath: below(list.desiredPath, desiredAt ?? "-"),
      livePath: below(list.livePath, liveAt ?? "-"),
      schema: list.schema?.element,
      claims: liveAt === undefined ? [] : claimsOn(live),
      inAtomic: list.inAtomic || (!keys && Array.isArray(list.desired)),
    };
  };
}

/** For each desired item, the index of the live one with its keys, or else its content. Repeats pair in order. */
export function pairItems(list: ComparedField, keys?: string[]) {
  const idOf = identifierFor(list, keys);
  const [desired, live] = [itemsOf(list.desired).map(idOf), itemsOf(list.live).map(idOf)];
  // Of several items with the same content, the one that has not moved is the match.
  const stays = (index: number) => !keys && desired[index] === live[index];
  const moved = [...live.keys()].filter((index) => !stays(index));
  const waiting = groupBy(moved.reverse(), (index) => live[index]);
  return desired.map((id, index) => (stays(index) ? index : waiting.get(id)?.pop()));
}

export function unpairedIn(list: ComparedField, pairs: (number | undefined)[]) {
  const taken = new Set(pairs);
  return [...itemsOf(list.live).keys()].filter((index) => !taken.has(index));
}

/** An item that is in its old place and alike in all but its key was edited, not replaced. */
export function withEditedKeys(list: ComparedField, pairs: (number | undefined)[], keys: string[]) {
  const free = new Set(unpairedIn(list, pairs));
  return pairs.map((paired, index) => {
    const [desired, live] = [itemsOf(list.desired)[index], itemsOf(list.live)[index]];
    if (paired !== undefined || !free.has(index)) return paired;
    if (!isRecord(desired) || !isRecord(live)) return index;
    const isKept = ([key, value]: [string, unknown]) =>
      keys.includes(key) || isZero(value) || (isComposite(value) ? key in live : value === childOf(live, key));
    return Object.entries(desired).every(isKept) ? index : undefined;
  });
}
