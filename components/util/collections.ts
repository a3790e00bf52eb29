export const unique = <Value>(values: Value[]) => [...new Set(values)];

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Value, Key>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Group<Value>> {
  const groups = new Map<Key, Group<Value>>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

export type Group<Value> = [Value, ...Value[]];
