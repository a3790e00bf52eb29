import { useSyncExternalStore } from "react";
import { formatAge } from "./text/format";

const TICK_MS = 15_000;

function onTick(notify: () => void) {
  const timer = setInterval(notify, TICK_MS);
  return () => clearInterval(timer);
}

export function Time({ at }: { at: string }) {
  const age = useSyncExternalStore(onTick, () => formatAge(at, Date.now()));
  return (
    <time
      dateTime={at}
      title={new Date(at).toLocaleString(undefined, { timeZoneName: "short" })}
      className="whitespace-nowrap"
    >
      {age}
    </time>
  );
}
