import { RefreshCw } from "lucide-react";
import { useEffect, useRef } from "react";
import { Callout } from "@/components/ui/callout";
import { Time } from "@/components/ui/time";
import type { WhatIfReport } from "@/lib/server/views/upgrades";
import { Installs } from "../forecast/installs";
import { PlansView } from "../forecast/plans-view";
import { Verdict } from "../forecast/verdict";

export function WhatIfResult({ report, at, stale }: { report: WhatIfReport; at: number; stale: boolean }) {
  const top = useRef<HTMLDivElement>(null);
  // Under a few editors, the answer would arrive out of sight.
  useEffect(() => {
    top.current?.scrollIntoView({ block: "nearest" });
  }, []);
  const { installs } = report;
  return (
    <>
      {stale && (
        <Callout role="alert" tone="warning" icon={RefreshCw} title="Stale: the changes were edited after this result">
          <p>This result does not include your latest edits. Try the changes again.</p>
        </Callout>
      )}
      <div data-stale={stale} className="space-y-4 data-[stale=true]:grayscale">
        <div ref={top} className="scroll-my-4">
          <Verdict report={report}>
            <p className="text-muted">
              Tried <Time at={new Date(at).toISOString()} />, and nothing was changed.
            </p>
            {installs.length > 0 && (
              <p className="wrap-anywhere">
                <span className="font-medium">Would be installed:</span> <Installs installs={installs} />
              </p>
            )}
          </Verdict>
        </div>
        <PlansView plans={report.plans} />
      </div>
    </>
  );
}
