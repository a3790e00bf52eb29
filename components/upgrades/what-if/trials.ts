import type { WhatIfRequest } from "@/lib/server/views/upgrades";

/** One change to try. `id` is the object's, or a made-up one for text that the admin supplies. */
export interface WhatIfEntry {
  id: string;
  action: "edit" | "delete" | "paste" | "file";
  title: string;
  text: string;
}

/** An object is either edited or deleted, so the later choice takes the place of the earlier. */
export const withTrial = (trials: WhatIfEntry[], trial: WhatIfEntry) =>
  trials.some(({ id }) => id === trial.id)
    ? trials.map((other) => (other.id === trial.id ? trial : other))
    : [...trials, trial];

export function nextPasteTitle(trials: WhatIfEntry[]) {
  const numbers = trials.filter(({ action }) => action === "paste").map(({ title }) => Number(title.split(" ").at(-1)));
  return `Pasted YAML ${Math.max(0, ...numbers) + 1}`;
}

export const requestOf = (trials: WhatIfEntry[]): Required<WhatIfRequest> => ({
  apply: trials.filter(({ action }) => action !== "delete").map(({ text }) => text),
  delete: trials.filter(({ action }) => action === "delete").map(({ id }) => id),
});

const isSame = (a: string[] = [], b: string[] = []) => a.length === b.length && a.every((text, at) => text === b[at]);

export const isSameRequest = (a: WhatIfRequest, b: WhatIfRequest) =>
  isSame(a.apply, b.apply) && isSame(a.delete, b.delete);
