interface Entry<V> {
  inputs: readonly unknown[];
  value: V;
}

const isCurrent = <V>(entry: Entry<V> | undefined, inputs: readonly unknown[]): entry is Entry<V> =>
  entry?.inputs.length === inputs.length && entry.inputs.every((input, at) => input === inputs[at]);

/** Keeps the last value, for as long as each input is the very same. */
export function lastValue<V>() {
  let entry: Entry<V> | undefined;
  return (inputs: readonly unknown[], compute: () => V) => {
    if (!isCurrent(entry, inputs)) entry = { inputs, value: compute() };
    return entry.value;
  };
}

/** The same for each of many owners. A value goes when its owner does. */
export function lastValueOfEach<V>() {
  const entries = new WeakMap<object, Entry<V>>();
  return (owner: object, inputs: readonly unknown[], compute: () => V) => {
    const known = entries.get(owner);
    if (isCurrent(known, inputs)) return known.value;
    const value = compute();
    entries.set(owner, { inputs, value });
    return value;
  };
}

/** For a function of a list of objects that never change. The list itself may be a new one each time. */
export function oncePerList<K extends object, V>(compute: (items: K[]) => V) {
  const remembered = lastValueOfEach<V>();
  return (items: K[]) => (items[0] ? remembered(items[0], items, () => compute(items)) : compute(items));
}

/** For a function of one object that never changes. */
export function oncePer<K extends object, V>(compute: (key: K) => V) {
  const values = new WeakMap<K, V>();
  return (key: K) => {
    const known = values.get(key);
    if (known !== undefined) return known;
    const value = compute(key);
    values.set(key, value);
    return value;
  };
}

/** Computes the value only if the map has none for this key, and keeps it there. */
export function keptIn<K, V>(values: Map<K, V>, key: K, compute: () => V): V {
  const value = values.get(key) ?? compute();
  values.set(key, value);
  return value;
}
