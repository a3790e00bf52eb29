import { Anchor } from "lucide-react";

export function Logo() {
  return (
    <span className="flex h-12 items-center gap-2 text-base font-semibold tracking-tight">
      <span className="grid size-6 place-items-center rounded-md bg-ink text-surface">
        <Anchor className="size-3.5" strokeWidth={2.5} />
      </span>
      Holdfast
    </span>
  );
}
