import { ChevronLeft, ChevronRight } from "lucide-react";
import type { List } from "@/lib/server/views/fleet";
import { Button } from "../button";
import { formatNumber } from "../text/format";
import { lastPage } from "./paginate";

export function Pager({ label, list, onPage }: { label: string; list: List<unknown>; onPage: (page: number) => void }) {
  const { page, pageSize, matched } = list;
  const last = lastPage(list);
  if (last === 1 && page === 1) return null;
  const first = (page - 1) * pageSize + 1;
  const range = page > last ? "None" : `${formatNumber(first)}–${formatNumber(Math.min(page * pageSize, matched))}`;
  return (
    <nav aria-label={`Pages of ${label}`} className="flex items-center justify-end gap-1 border-t px-3 py-1">
      <span aria-live="polite" className="mr-2 text-xs text-muted tabular-nums">
        {range} of {formatNumber(matched)}
      </span>
      <Button
        variant="icon"
        aria-label="Previous page"
        disabled={page <= 1}
        onClick={() => onPage(Math.min(page - 1, last))}
      >
        <ChevronLeft />
      </Button>
      <Button variant="icon" aria-label="Next page" disabled={page >= last} onClick={() => onPage(page + 1)}>
        <ChevronRight />
      </Button>
    </nav>
  );
}
