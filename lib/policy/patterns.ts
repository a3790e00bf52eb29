/**
 * Whether the whole name fits a pattern in which `*` is any characters. The first place for each fixed part is always
 * the best, so nothing is tried twice.
 */
export function fits(pattern: string, name: string) {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return pattern === name;
  let end = first.length;
  for (const part of parts) {
    const at = name.indexOf(part, end);
    if (at < 0) return false;
    end = at + part.length;
  }
  return name.startsWith(first) && name.slice(end).endsWith(last);
}

const nameIn = (id: string) => id.slice(id.indexOf("/") + 1);

export const fitsCluster = (pattern: string, id: string) => fits(pattern, nameIn(id));

/** A pattern with no namespace is for that name in any. */
export const fitsRelease = (pattern: string, id: string) => fits(pattern, pattern.includes("/") ? id : nameIn(id));
