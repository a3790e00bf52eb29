import { childOf } from "@/lib/kube/pointer";
import { evidentKeys, isShuffled } from "../list-keys";
import type { Located } from "../types";
import { isTelling } from "../without-noise";
import { changed } from "./changed";
import { type ComparedField, controllerAt, equivalent, fieldNameOf, located, outsideManagerAt } from "./compared-field";
import { judgeLiveOnly } from "./live-only";
import { isMultiset, itemFieldsOf, keysOfList, pairItems, unpairedIn, withEditedKeys } from "./pairing";
import { itemsOf, textOf } from "./values";

type Pairs = (number | undefined)[];
type Walk = (compared: ComparedField) => Located[];

/** Keyed lists whose items run, or are evaluated, one after another. */
const SEQUENCES = new Set([
  "PodSpec.initContainers",
  "MutatingWebhookConfiguration.webhooks",
  "ValidatingAdmissionPolicySpec.variables",
]);

export const ORDER_MATTERS = "The items are in another order, and order matters here.";
const HARMLESS_ORDER = equivalent("The items are in another order, which means nothing in this list.");

/** `$(NAME)` expands only when NAME comes earlier in the list. */
function movesAReference({ desired }: ComparedField, pairs: Pairs) {
  const entries = itemsOf(desired);
  const places = new Map(entries.map((entry, index) => [childOf(entry, "name"), index]));
  return entries.some((entry, index) =>
    [...textOf(childOf(entry, "value")).matchAll(/\$\(([^$()]+)\)/g)].some(([, name]) => {
      const target = places.get(name) ?? index;
      const [from, to] = [pairs[index], pairs[target]];
      return from !== undefined && to !== undefined && target < index !== to < from;
    }),
  );
}

const orderMatters = (list: ComparedField, pairs: Pairs) =>
  SEQUENCES.has(fieldNameOf(list)) ||
  (list.context.isCustom && list.key === "initContainers") ||
  (list.key === "env" && movesAReference(list, pairs));

const reordered = (list: ComparedField) => located(list, changed(list, ORDER_MATTERS));

function comparePairs(list: ComparedField, pairs: Pairs, walk: Walk) {
  const itemAt = itemFieldsOf(list);
  return [
    ...pairs.flatMap((liveAt, desiredAt) => walk(itemAt(desiredAt, liveAt))),
    ...unpairedIn(list, pairs).flatMap((liveAt) => judgeLiveOnly(itemAt(undefined, liveAt))),
  ];
}

function compareKeyed(list: ComparedField, keys: string[], walk: Walk) {
  const pairs = withEditedKeys(list, pairItems(list, keys), keys);
  const found = comparePairs(list, pairs, walk);
  if (!isShuffled(pairs)) return found;
  return [orderMatters(list, pairs) ? reordered(list) : located(list, HARMLESS_ORDER), ...found];
}

/** Admission gives each Pod tolerations, and some controllers append to a list that is otherwise as declared. */
const mayBeExtended = (list: ComparedField) =>
  !outsideManagerAt(list) &&
  (Boolean(controllerAt(list)) || (list.context.kind === "Pod" && fieldNameOf(list) === "PodSpec.tolerations"));

/** A list that is written as a whole, but whose items have names. Its order counts, and so does every extra item. */
function compareNamed(list: ComparedField, walk: Walk) {
  const keys = evidentKeys(String(list.key), itemsOf(list.desired), itemsOf(list.live));
  if (!keys) return undefined;
  const pairs = withEditedKeys(list, pairItems(list, keys), keys);
  const itemAt = itemFieldsOf(list);
  const extra = changed(list, "It was added to a list that the manifest declares as a whole.");
  return [
    ...(isShuffled(pairs) && !isMultiset(list) ? [reordered(list)] : []),
    ...pairs.flatMap((liveAt, desiredAt) => walk(itemAt(desiredAt, liveAt))),
    ...unpairedIn(list, pairs).map((liveAt) => located(itemAt(undefined, liveAt), extra)),
  ];
}

function compareResized(list: ComparedField, byContent: Pairs, walk: Walk) {
  const isIntact = !byContent.includes(undefined) && !isShuffled(byContent);
  const found = isIntact && mayBeExtended(list) && comparePairs(list, byContent, walk);
  if (found && !found.some(isTelling)) return found;
  const how = itemsOf(list.live).length > byContent.length ? "more" : "fewer";
  return compareNamed(list, walk) ?? [located(list, changed(list, `The live list has ${how} items.`))];
}

function compareAtomic(list: ComparedField, walk: Walk) {
  const [desired, live] = [itemsOf(list.desired), itemsOf(list.live)];
  const byContent = pairItems(list);
  const allFound = !byContent.includes(undefined);
  if (desired.length !== live.length) return compareResized(list, byContent, walk);
  if (isMultiset(list)) {
    const spare = unpairedIn(list, byContent).reverse();
    const pairs = byContent.map((index) => index ?? spare.pop());
    return [...(isShuffled(pairs) ? [located(list, HARMLESS_ORDER)] : []), ...comparePairs(list, pairs, walk)];
  }
  const byPosition = () => comparePairs(list, [...desired.keys()], walk);
  if (!allFound) return compareNamed(list, walk) ?? byPosition();
  if (!isShuffled(byContent)) return byPosition();
  const operator = controllerAt(list);
  if (operator?.role !== "operator" || outsideManagerAt(list)) return [reordered(list)];
  const reason = "The resource's operator put the items in another order.";
  return [located(list, { verdict: "controller", reason, by: operator }), ...comparePairs(list, byContent, walk)];
}

export function compareLists(list: ComparedField, walk: Walk): Located[] {
  const keys = keysOfList(list);
  return keys ? compareKeyed(list, keys, walk) : compareAtomic(list, walk);
}
