import { LRUCache } from "lru-cache";
import { oncePer } from "@/lib/base/memo";
import type { Running } from "./types";

/** Most clusters run the same, so equal parts are one object, and whatever is worked out from one holds for all. */

function pool<T extends object>(keyOf: (value: T) => string) {
  const values = new LRUCache<string, T>({ maxSize: 2 ** 24, sizeCalculation: (_, key) => key.length + 1 });
  return (value: T) => {
    const key = keyOf(value);
    const known = values.get(key);
    if (!known) values.set(key, value);
    return known ?? value;
  };
}

let lastNumber = 0;
const numberOf = oncePer((_: Running) => ++lastNumber);

export const sharedRunning = pool<Running>((running) => JSON.stringify(running));

/** For a list of shared ones. */
export const sharedList = pool<Running[]>((list) => list.map(numberOf).join());
