import { CalendarClock } from "lucide-react";
import { createContext, useContext } from "react";
import { Callout } from "@/components/ui/callout";
import { formatMinutes } from "@/components/ui/text/format";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { nameItems } from "./coverage";

/** On a review's page: how long an approval waits for the merge. */
export const AheadMinutes = createContext<number | undefined>(undefined);

/** What an approval is bound to, where there is no hold yet. */
export function TermsAhead({ items }: { items: DeletionItem[] }) {
  const minutes = useContext(AheadMinutes);
  const ahead = items.filter((item) => item.ahead);
  if (ahead.length === 0) return null;
  if (minutes === undefined) {
    return (
      <Callout tone="info" icon={CalendarClock} title="This also covers what Fleet has not offered yet">
        <p>
          Fleet's own rollout has not come to {nameItems(ahead)}. The approval counts when it does, unless it has
          expired or the plan has grown.
        </p>
      </Callout>
    );
  }
  return (
    <Callout tone="info" icon={CalendarClock} title={`It counts once, and expires after ${formatMinutes(minutes)}`}>
      <p>
        It is bound to the bundles' content and to these plans, and not to the commit. If the merged content differs or
        a plan has grown, the gate asks again. Freezes and waves still apply.
      </p>
    </Callout>
  );
}
