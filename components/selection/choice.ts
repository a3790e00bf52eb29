const ONLY = "only:";
const EXCEPT = "except:";

/** Reads a choice from the URL. None means everything; one that cannot be read selects nothing. */
export function chosenFrom(choice: string | null, all: string[]): Set<string> {
  if (choice === null) return new Set(all);
  const prefix = [ONLY, EXCEPT].find((candidate) => choice.startsWith(candidate));
  if (!prefix) return new Set();
  const named = new Set(choice.slice(prefix.length).split(","));
  return new Set(all.filter((value) => named.has(value) === (prefix === ONLY)));
}

/** Names whichever side is smaller, to keep the URL short. */
export function choiceOf(chosen: Set<string>, all: string[]): string | null {
  const included = all.filter((value) => chosen.has(value));
  const excluded = all.filter((value) => !chosen.has(value));
  if (excluded.length === 0) return null;
  return included.length <= excluded.length ? ONLY + included.join(",") : EXCEPT + excluded.join(",");
}
