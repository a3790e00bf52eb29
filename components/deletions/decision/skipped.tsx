import { CappedList } from "@/components/ui/capped-list";
import { sentence } from "@/components/ui/text/format";
import { type Coverage, nameItems } from "./coverage";

/** Why a verdict is unavailable, or which of the selected items it leaves out. */
export function Skipped({ coverage: { items, skipped } }: { coverage: Coverage }) {
  if (items.length === 0 && skipped.length === 0) return <p>Select a cluster and a release first.</p>;
  if (skipped.length === 0) return null;
  const leadOf = (some: Coverage["items"]) => {
    if (items.length > 0) return `Leaves out ${nameItems(some)}`;
    return skipped.length > 1 ? `Unavailable for ${nameItems(some)}` : "Unavailable";
  };
  return (
    <CappedList values={skipped} most={2} className="space-y-0.5 wrap-anywhere">
      {(group) => (
        <li key={group.reason}>
          {leadOf(group.items)}: {sentence(group.reason)}
        </li>
      )}
    </CappedList>
  );
}
