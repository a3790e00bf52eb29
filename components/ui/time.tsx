import { useSyncExternalStore } from "react";
import { formatAge, formatClock, formatTimeLeft } from "./text/format";

const TICK_MS = 15_000;

function onTick(notify: () => void) {
  const timer = setInterval(notify, TICK_MS);
  return () => clearInterval(timer);
}

export function Time({ at, format = formatAge }: { at: string; format?: (at: string, now: number) => string }) {
  const text = useSyncExternalStore(onTick, () => format(at, Date.now()));
  return (
    <time
      dateTime={at}
      title={new Date(at).toLocaleString(undefined, { timeZoneName: "short" })}
      className="whitespace-nowrap"
    >
      {text}
    </time>
  );
}

export const Clock = ({ at }: { at: string }) => <Time at={at} format={formatClock} />;

export const TimeLeft = ({ until }: { until: string }) => <Time at={until} format={formatTimeLeft} />;
