import { useMemo, useSyncExternalStore } from "react";
import { useSession } from "@/components/shell/api/queries";
import type { WhatIfEntry } from "./trials";

const STORED = "holdfast.what-if";

const listeners = new Set<() => void>();
/** Files can be larger than a browser stores. They then last until the page is reloaded. */
let unstored: string | undefined;

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

const read = () => unstored ?? sessionStorage.getItem(STORED);

function write(text: string) {
  try {
    sessionStorage.setItem(STORED, text);
    unstored = undefined;
  } catch {
    sessionStorage.removeItem(STORED);
    unstored = text;
  }
  for (const listener of listeners) listener();
}

/** Whoever signs in next in this tab starts with none. */
function trialsIn(text: string | null, user: string | undefined): WhatIfEntry[] {
  const stored = JSON.parse(text ?? "{}");
  return (stored.user === user && stored.trials) || [];
}

/** The changes to try. They last as long as the browser's tab, so that looking something up elsewhere does not lose them. */
export function useTrials() {
  const user = useSession().data?.user;
  const text = useSyncExternalStore(subscribe, read, () => null);
  const trials = useMemo(() => trialsIn(text, user), [text, user]);
  const change = (changed: (last: WhatIfEntry[]) => WhatIfEntry[]) =>
    write(JSON.stringify({ user, trials: changed(trialsIn(read(), user)) }));
  return [trials, change] as const;
}
