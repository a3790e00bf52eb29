import { useId, useState } from "react";
import { Button, type Variant } from "@/components/ui/button";
import { Panel } from "@/components/ui/panel";
import type { PointAction, PointDetail } from "@/lib/server/views/recovery";
import { ACTION_LABELS, PointDialog } from "./point-dialog";

function whyNot({ unavailable, plan, problem }: PointDetail, action: PointAction) {
  const needsPlan = action === "restore" || action === "swap";
  return unavailable[action] ?? (needsPlan ? (problem ?? plan?.obstacle) : undefined);
}

export function PointActions({ point }: { point: PointDetail }) {
  const [asking, setAsking] = useState<PointAction>();
  const id = useId();
  const opener = (action: PointAction, variant: Variant, effect: string) => (
    <div className="space-y-1">
      <Button
        className="w-full"
        variant={variant}
        disabled={Boolean(whyNot(point, action))}
        aria-describedby={`${id}-${action}`}
        onClick={() => setAsking(action)}
      >
        {ACTION_LABELS[action]}…
      </Button>
      <p id={`${id}-${action}`} className="text-xs text-muted wrap-anywhere">
        {whyNot(point, action) ?? effect}
      </p>
    </div>
  );
  const again = "A restore has begun. If it was interrupted, run it again.";
  return (
    <Panel title="Decide">
      <div className="space-y-3 p-4">
        {opener(
          "restore",
          "primary",
          point.phase === "Restoring" ? again : "Brings back what is missing, and overwrites nothing.",
        )}
        {Boolean(point.plan?.counts.swap) &&
          opener("swap", "secondary", "Also replaces what has been made anew since.")}
        {opener("extend", "secondary", "Keeps it for longer.")}
        {opener("end", "secondary", "Deletes what it keeps, for good.")}
      </div>
      {asking && <PointDialog action={asking} point={point} onClose={() => setAsking(undefined)} />}
    </Panel>
  );
}
