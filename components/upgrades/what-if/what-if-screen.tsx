"use client";

import { FlaskConical, Play, TriangleAlert } from "lucide-react";
import { useWhatIf } from "@/components/shell/api/upgrade-queries";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Loading } from "@/components/ui/list/loading";
import { Panel } from "@/components/ui/panel";
import { Placeholder } from "@/components/ui/placeholder";
import { count } from "@/components/ui/text/format";
import { UpgradesFrame } from "../detail/upgrades-frame";
import { AddTrial } from "./add-trial";
import { TrialItem } from "./trial-item";
import { isSameRequest, requestOf, type WhatIfEntry, withTrial } from "./trials";
import { useTrials } from "./use-trials";
import { WhatIfResult } from "./what-if-result";

export function WhatIfScreen() {
  const [trials, setTrials] = useTrials();
  const whatIf = useWhatIf();
  const asked = requestOf(trials);
  const stale = whatIf.variables !== undefined && !isSameRequest(whatIf.variables, asked);
  const put = (trial: WhatIfEntry) => setTrials((last) => withTrial(last, trial));
  const remove = (id: string) => setTrials((last) => last.filter((trial) => trial.id !== id));
  return (
    <UpgradesFrame lead="Try a change before you make it.">
      <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[26rem_minmax(0,1fr)]">
        <AddTrial trials={trials} onAdd={put} />
        <Panel title="Changes to try" aside="Tried together">
          {trials.length === 0 && (
            <Placeholder icon={FlaskConical} title="No change yet">
              Edit a cluster's labels, a ClusterGroup or a GitRepo's targets or paths, delete one, or supply Bundles.
            </Placeholder>
          )}
          <ul className="divide-y empty:hidden">
            {trials.map((trial) => (
              <TrialItem key={trial.id} trial={trial} onChange={put} onRemove={() => remove(trial.id)} />
            ))}
          </ul>
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1 border-t px-4 py-3">
            <Button
              variant="primary"
              disabled={trials.length === 0 || whatIf.isPending}
              onClick={() => whatIf.mutate(asked)}
            >
              <Play /> Try {trials.length > 0 && count(trials.length, "change")}
            </Button>
            <p className="text-muted">Nothing is changed, on any cluster or in git.</p>
          </div>
        </Panel>
      </div>
      {whatIf.isPending && <Loading what="the plans" />}
      {whatIf.error && (
        <Callout role="alert" tone="danger" icon={TriangleAlert} title="This could not be tried">
          <p>{whatIf.error.message}</p>
          {stale && <p className="text-muted">The changes were edited since.</p>}
        </Callout>
      )}
      {whatIf.data && <WhatIfResult report={whatIf.data} at={whatIf.submittedAt} stale={stale} />}
    </UpgradesFrame>
  );
}
