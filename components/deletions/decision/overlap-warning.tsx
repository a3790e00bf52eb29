import { TriangleAlert } from "lucide-react";
import { Callout } from "@/components/ui/callout";
import { CappedList } from "@/components/ui/capped-list";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { type DecisionEffect, overlapTexts } from "./overlaps";

const TITLES: Record<DecisionEffect, string> = {
  going: "Sparing another release does not save what both take",
  spared: "Another pending release takes some of the same objects",
};

export function OverlapWarning({ items, effect }: { items: DeletionItem[]; effect: DecisionEffect }) {
  const texts = overlapTexts(items, effect);
  if (texts.length === 0) return null;
  return (
    <Callout tone="danger" icon={TriangleAlert} title={TITLES[effect]}>
      <CappedList values={texts} most={2} className="space-y-1">
        {(text) => <li key={text}>{text}</li>}
      </CappedList>
    </Callout>
  );
}
