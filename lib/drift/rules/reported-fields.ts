import { isDeepStrictEqual } from "node:util";
import { isRecord } from "@/lib/kube/documents";
import { below, childOf } from "@/lib/kube/pointer";

/** One place in Fleet's patch, with what the two objects have there after the rules. */
export interface PatchedField {
  patched: unknown;
  desired: unknown;
  live: unknown;
  /** Into the desired object, whose list items a pointer has to count. */
  path: string;
  livePath: string;
  /** A merge patch names only what differs in a map, but repeats a list whole. */
  inList?: boolean;
}

export interface ReportedField {
  path: string;
  livePath: string;
  /** The patch leaves it out of an item that Fleet merges by name, which need not mean that Fleet minds it. */
  isDoubtful?: boolean;
}

const nameOf = (item: unknown) => childOf(item, "name");

function contains(whole: unknown, part: unknown): boolean {
  if (!isRecord(part) || !isRecord(whole)) return isDeepStrictEqual(whole, part);
  return Object.entries(part).every(([key, value]) => contains(childOf(whole, key), value));
}

/** Pointers go by position, so they are of use inside a list only while its items keep their places. */
const isAligned = (patched: unknown[], live: unknown[]) =>
  patched.slice(0, live.length).every((item, index) => {
    if (nameOf(item) !== nameOf(live[index])) return false;
    return (
      contains(live[index], item) || !live.some((other, at) => contains(other, item) && !contains(other, patched[at]))
    );
  });

function inMap(place: PatchedField, patched: Record<string, unknown>, isTyped: boolean): ReportedField[] {
  const child = (key: string): PatchedField => ({
    patched: childOf(patched, key),
    desired: childOf(place.desired, key),
    live: childOf(place.live, key),
    path: below(place.path, key),
    livePath: below(place.livePath, key),
    inList: place.inList,
  });
  const named = Object.keys(patched).map(child);
  if (!place.inList) return named.flatMap((it) => reportedFields(it, isTyped));
  // The rest of an item is what Fleet filled in on both sides.
  const declared = named.filter((it) => it.desired !== undefined || it.live !== undefined);
  // For kinds that it has no types for, Fleet overlooks what only the live item has. It leaves a declared null out.
  const lost = Object.keys(place.live as object).filter(
    (key) => !Object.hasOwn(patched, key) && (isTyped || childOf(place.desired, key) === null),
  );
  const isMerged = nameOf(patched) !== undefined;
  return [
    ...declared.flatMap((it) => reportedFields(it, isTyped)),
    ...lost.map(child).map((it) => ({ ...it, isDoubtful: isMerged && it.desired === undefined })),
  ];
}

function inList(place: PatchedField, patched: unknown[], live: unknown[], isTyped: boolean): ReportedField[] {
  const desired = Array.isArray(place.desired) ? place.desired : [];
  const items = Array.from({ length: Math.max(patched.length, live.length) }, (_, index): PatchedField => {
    const name = nameOf(patched[index]);
    const at = name === nameOf(desired[index]) || !name ? index : desired.findIndex((it) => nameOf(it) === name);
    const paths = { path: below(place.path, at), livePath: below(place.livePath, index) };
    return { patched: patched[index], desired: desired[at], live: live[index], ...paths, inList: true };
  });
  const found = items.filter(({ path }) => !path.endsWith("/-1")).flatMap((item) => reportedFields(item, isTyped));
  // Fleet removes one pointer after another, and an item that goes moves those behind it.
  const isItem = ({ path }: ReportedField) => items.some((item) => item.path === path);
  return [...found.filter((trip) => !isItem(trip)), ...found.filter(isItem).reverse()];
}

/** The smallest parts of an object that make Fleet report this patch, in the order in which to remove them. */
export function reportedFields(place: PatchedField, isTyped: boolean): ReportedField[] {
  const { patched, live } = place;
  if (isRecord(patched) && isRecord(live)) return inMap(place, patched, isTyped);
  if (Array.isArray(patched) && Array.isArray(live) && isAligned(patched, live))
    return inList(place, patched, live, isTyped);
  return place.inList && isDeepStrictEqual(patched, live) ? [] : [place];
}
