/** JSON pointers, as in RFC 6901. */

export const below = (pointer: string, key: string | number) =>
  `${pointer}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;

export const keysOf = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));

export const isAtOrBelow = (pointer: string, ancestor: string) =>
  pointer === ancestor || pointer.startsWith(`${ancestor}/`);

/** A key such as `constructor` is data here, so inherited properties do not count. */
export const childOf = (parent: unknown, key: string): unknown =>
  typeof parent === "object" && parent !== null && Object.prototype.propertyIsEnumerable.call(parent, key)
    ? (parent as Record<string, unknown>)[key]
    : undefined;

export const valueAt = (document: unknown, pointer: string) => keysOf(pointer).reduce(childOf, document);

/** Makes the maps on the way where they are lacking, and appends for `-`. Returns the place that the value got. */
export function setAt(document: unknown, pointer: string, value: unknown): string {
  const keys = keysOf(pointer);
  let parent = document as object;
  let place = "";
  for (const [depth, wanted] of keys.entries()) {
    const key = Array.isArray(parent) && wanted === "-" ? String(parent.length) : wanted;
    const child = childOf(parent, key);
    const container = typeof child === "object" && child !== null ? child : keys[depth + 1] === "-" ? [] : {};
    const next = depth === keys.length - 1 ? value : container;
    Object.defineProperty(parent, key, { value: next, enumerable: true, writable: true, configurable: true });
    parent = next as object;
    place = below(place, key);
  }
  return place;
}
