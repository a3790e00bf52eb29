import { Hourglass } from "lucide-react";
import { useSyncExternalStore } from "react";
import { Callout } from "@/components/ui/callout";
import { count } from "@/components/ui/text/format";
import { present } from "@/lib/base/collections";
import type { DeletionItem } from "@/lib/server/views/fleet";

function onTick(notify: () => void) {
  const timer = setInterval(notify, 250);
  return () => clearInterval(timer);
}

/** Of the first item to start. */
export function Countdown({ items }: { items: DeletionItem[] }) {
  const [startsAt = ""] = present(items.map((item) => item.startsAt)).sort();
  const seconds = useSyncExternalStore(
    onTick,
    () => Math.max(0, Math.ceil((Date.parse(startsAt) - Date.now()) / 1000)) || 0,
  );
  if (!seconds) return null;
  return (
    <Callout tone="warning" icon={Hourglass}>
      <p role="timer" className="font-semibold tabular-nums">
        It starts in {count(seconds, "second")}.
      </p>
      <p>Until then, a block still stops it.</p>
    </Callout>
  );
}
