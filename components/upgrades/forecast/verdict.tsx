import { Check, CircleHelp, Clock } from "lucide-react";
import type { ReactNode } from "react";
import { describeImpact } from "@/components/deletions/plan/impact";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { clusterName, sentence } from "@/components/ui/text/format";
import type { Look } from "@/components/ui/tone";
import { unique } from "@/lib/base/collections";
import { hasGaps, PARTLY_UNKNOWN } from "@/lib/server/views/constants";
import type { WhatIfReport } from "@/lib/server/views/upgrades";

const CLEAN: Look = { ...RISK_LOOKS.routine, tone: "success", icon: Check };
const INCOMPLETE: Look = { ...RISK_LOOKS.unknown, label: PARTLY_UNKNOWN };
const PENDING: Look = { label: "Already pending", tone: "warning", icon: Clock };
const AT_STAKE = new Map([
  [INCOMPLETE, "No harm found in what could be checked"],
  [PENDING, "The change itself does no harm"],
]);

const Sentences = ({ texts }: { texts: string[] }) => (
  <CappedList values={texts} most={4} className="space-y-1 wrap-anywhere">
    {(text) => <li key={text}>{sentence(text)}</li>}
  </CappedList>
);

interface Props {
  report: Pick<WhatIfReport, "headline" | "risk" | "impact" | "unknowns" | "unread"> &
    Partial<Pick<WhatIfReport, "notes" | "pending">>;
  action?: ReactNode;
  children?: ReactNode;
}

/** The answer to a change that has not been made. It looks clean only when nothing went unread or was left out. */
export function Verdict({ report, action, children }: Props) {
  const { headline, risk, impact, unknowns, unread, notes = [], pending = [] } = report;
  const gaps = unique([
    ...unknowns,
    ...unread.map(({ cluster, reason }) => `${clusterName(cluster)} could not be read in full: ${reason}`),
  ]);
  const incomplete = hasGaps(report);
  const whole = pending.length ? PENDING : CLEAN;
  const otherwise = incomplete ? INCOMPLETE : whole;
  const look = risk === "routine" ? otherwise : RISK_LOOKS[risk];
  const atStake = AT_STAKE.get(look) ?? describeImpact(impact, incomplete);
  return (
    <section aria-label="Result" data-tone={look.tone} className="card space-y-3 border-l-4 border-l-tone p-4 sm:p-5">
      <div className="flex items-start justify-between gap-4 max-sm:flex-col">
        <div role="status" className="min-w-0 space-y-1.5 wrap-anywhere">
          <p className="flex flex-wrap items-center gap-2 text-xs text-muted">
            <Badge {...look} /> {atStake}
          </p>
          <h2 className="text-2xl font-semibold tracking-tight sm:text-3xl">{headline}</h2>
        </div>
        {action}
      </div>
      {children}
      {notes.length > 0 && <Sentences texts={unique(notes)} />}
      {gaps.length > 0 && (
        <Callout tone="unknown" icon={CircleHelp} title="What cannot be told">
          <Sentences texts={gaps} />
        </Callout>
      )}
    </section>
  );
}
