import { LockOpen } from "lucide-react";
import { Callout } from "@/components/ui/callout";
import { count } from "@/components/ui/text/format";
import type { PolicyEffect } from "@/lib/server/views/policy";
import { Lines, Warnings } from "./preview";

export function GateEffect({ meaning, warnings, exposed, released, stillWaiting }: PolicyEffect) {
  return (
    <>
      <Lines lines={meaning} most={12} className="list-disc pl-5" />
      <Warnings warnings={warnings} exposed={exposed} />
      {released.length > 0 && (
        <Callout
          role="status"
          tone="danger"
          icon={LockOpen}
          title={`This may release ${count(released.length, "hold")}`}
        >
          <Lines lines={released} />
        </Callout>
      )}
      <p className="text-muted">
        {released.length === 0 && "This releases nothing that is waiting or blocked. "}
        {stillWaiting > 0 && `${count(stillWaiting, "hold")} will still need a decision.`}
      </p>
    </>
  );
}
