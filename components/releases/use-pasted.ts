import { useState } from "react";

const MOST_KEPT = 5;

export interface Pasted {
  /** What the field holds. */
  text: string;
  /** The text that was last compared. */
  compared?: string;
}

/** Values may hold secrets, so they go neither into the URL nor into the browser's storage. Signing out reloads the page. */
const kept = new Map<string, Pasted>();

/** The file that was pasted for a release. It outlasts a visit to another page, but not a reload. */
export function usePasted(release: string) {
  const [pasted, setPasted] = useState<Pasted>(kept.get(release) ?? { text: "" });
  const keep = (next: Pasted) => {
    kept.delete(release);
    kept.set(release, next);
    for (const oldest of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(oldest);
    setPasted(next);
  };
  return [pasted, keep] as const;
}
