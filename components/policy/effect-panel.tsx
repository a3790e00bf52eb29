import { LockOpen, TriangleAlert } from "lucide-react";
import { Loading } from "@/components/list/loading";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { Panel } from "@/components/ui/panel";
import { count } from "@/components/util/format";
import { unique } from "@/lib/collections";
import type { PolicyEffect } from "@/lib/policy/views";

const Lines = ({ lines, most, className }: { lines: string[]; most?: number; className?: string }) => (
  <CappedList values={unique(lines)} most={most} className={`space-y-1 wrap-anywhere ${className ?? ""}`}>
    {(line) => <li key={line}>{line}</li>}
  </CappedList>
);

function Effect({ meaning, warnings, released, stillWaiting }: PolicyEffect) {
  return (
    <>
      <Lines lines={meaning} most={12} className="list-disc pl-5" />
      {warnings.length > 0 && (
        <Callout role="status" tone="warning" icon={TriangleAlert}>
          <Lines lines={warnings} />
        </Callout>
      )}
      {released.length > 0 && (
        <Callout
          role="status"
          tone="danger"
          icon={LockOpen}
          title={`Saving may release ${count(released.length, "hold")}`}
        >
          <Lines lines={released} />
        </Callout>
      )}
      <p className="text-muted">
        {released.length === 0 && "Saving releases nothing that is waiting or blocked. "}
        {stillWaiting > 0 && `${count(stillWaiting, "hold")} will still need a decision.`}
      </p>
    </>
  );
}

export function EffectPanel({ effect, fault }: { effect?: PolicyEffect; fault?: string }) {
  return (
    <Panel title="What it means" aside="The first line that fits a release counts">
      <div className="space-y-3 p-4">
        {fault && (
          <Callout role="alert" tone="danger" icon={TriangleAlert} title="This policy cannot be used">
            <p>{fault}</p>
          </Callout>
        )}
        {!fault && (effect ? <Effect {...effect} /> : <Loading what="its meaning" />)}
      </div>
    </Panel>
  );
}
