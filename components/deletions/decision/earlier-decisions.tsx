import { CappedList } from "@/components/ui/capped-list";
import { useSubject } from "@/components/ui/status/subject";
import { Time } from "@/components/ui/time";
import { groupBy } from "@/lib/base/collections";
import type { DecisionView, DeletionItem } from "@/lib/server/views/fleet";
import { nameItems } from "./coverage";
import { wordsOf } from "./wording";

export function Decided({ decision: { verdict, by, at, reason } }: { decision: DecisionView }) {
  const { done } = wordsOf(verdict, useSubject());
  return (
    <>
      {done} by {by} <Time at={at} />: “{reason}”
    </>
  );
}

/** Shown before a new decision, so that nobody overrules a colleague unawares. */
export function EarlierDecisions({ items }: { items: DeletionItem[] }) {
  const groups = [
    ...groupBy(
      items.filter((item) => item.decision),
      ({ decision }) => JSON.stringify(decision),
    ),
  ];
  if (groups.length === 0) return null;
  return (
    <CappedList values={groups} most={3} className="space-y-1 border-l-2 border-edge pl-3 wrap-anywhere">
      {([key, group]) => (
        <li key={key}>
          {group[0].decision && <Decided decision={group[0].decision} />}{" "}
          <span className="text-muted">({nameItems(group)})</span>
        </li>
      )}
    </CappedList>
  );
}
