import { Hourglass } from "lucide-react";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import { sentence } from "@/components/ui/text/format";
import { groupBy } from "@/lib/base/collections";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { nameItems } from "./coverage";

/** The freezes and waves that an approval does not get round. */
export function Waits({ items }: { items: DeletionItem[] }) {
  const waiting = items.filter(({ deferral }) => deferral);
  if (waiting.length === 0) return null;
  const title = `Once approved, ${waiting.length < items.length ? "part of it" : "it"} still waits`;
  return (
    <Callout tone="info" icon={Hourglass} title={title}>
      <CappedList values={[...groupBy(waiting, ({ deferral }) => deferral?.text ?? "")]} most={3} className="space-y-1">
        {([text, group]) => (
          <li key={text}>
            {sentence(text)} <span className="text-muted">({nameItems(group)})</span>
          </li>
        )}
      </CappedList>
      <p>It goes by itself when the wait is over, and you can block it until then.</p>
    </Callout>
  );
}
