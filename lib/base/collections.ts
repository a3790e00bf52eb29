export type Group<T> = [T, ...T[]];

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, Group<T>> {
  const groups = new Map<K, Group<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Runs of items, each of at most `largest` in size, unless it is a single item. */
export function packed<T>(items: T[], sizeOf: (item: T) => number, largest: number): Group<T>[] {
  const packs: Group<T>[] = [];
  let size = 0;
  for (const item of items) {
    const [pack, own] = [packs.at(-1), sizeOf(item)];
    const fits = pack && size + own <= largest;
    if (fits) pack.push(item);
    else packs.push([item]);
    size = fits ? size + own : own;
  }
  return packs;
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export const countsOf = <T extends string>(values: T[]) =>
  Object.fromEntries([...groupBy(values, String)].map(([value, { length }]) => [value, length])) as {
    [V in T]?: number;
  };

export const unique = <T>(items: Iterable<T>) => [...new Set(items)];

export const present = <T>(items: readonly (T | undefined | null | false | "")[]) => items.filter(Boolean) as T[];

/** The earliest entry of `order` that is among `values`, or its last entry when there are none. */
export const worstOf = <T>(order: readonly T[], values: T[]) =>
  (order.find((value) => values.includes(value)) ?? order.at(-1)) as T;

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** "a, b, c and 4 more" */
export const someOf = (names: string[], most = 3) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

export const searchText = (fields: (string | undefined)[]) => fields.join(" ").toLowerCase();

export const searchTerms = (query: string) => present(query.toLowerCase().split(/\s+/));

/** Whether every word of the query occurs in one of the fields, whatever the case. */
export function matches(query: string, ...fields: (string | undefined)[]) {
  const text = searchText(fields);
  return searchTerms(query).every((word) => text.includes(word));
}
