import { Autocomplete } from "@base-ui/react/autocomplete";
import { Dialog } from "@base-ui/react/dialog";
import { keepPreviousData } from "@tanstack/react-query";
import { Search, X } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { formatNumber } from "@/components/ui/text/format";
import type { SearchResults } from "@/lib/server/views/search";
import { get, useSteadyQuery } from "../api/queries";
import { withParams } from "../navigation/urls";
import { type Choice, type ChoiceGroup, groupsFor } from "./choices";

const TITLE = "Jump to a cluster, bundle, release, hold or page";
const LONGEST_TEXT = 1_000;

interface Props {
  text: string;
  onText: (text: string) => void;
  /** Set when Enter came before the answer to what was typed. */
  isEntered: boolean;
  onEntered: (isEntered: boolean) => void;
  onClose: () => void;
}

export function JumpDialog({ text, onText, isEntered, onEntered, onClose }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const q = text.trim();
  const { data, error, isPlaceholderData } = useSteadyQuery({
    ...get<SearchResults>(withParams("/search", { q })),
    enabled: q !== "",
    placeholderData: keepPreviousData,
    // A change in the fleet must not move the choices under the cursor.
    staleTime: "static",
    gcTime: 0,
  });
  const isSearching = q !== "" && !error && (!data || isPlaceholderData);
  const groups = useMemo(() => groupsFor(text, data), [text, data]);

  useEffect(() => {
    if (!isEntered || isSearching) return;
    onEntered(false);
    // A click, so that a page with unsaved edits can ask first.
    if (!error) list.current?.querySelector("a")?.click();
  }, [isEntered, isSearching, error, onEntered]);

  return (
    <Dialog.Root open onOpenChange={(open) => open || onClose()}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 z-40 bg-black/55" />
        <Dialog.Popup
          aria-label={TITLE}
          initialFocus={input}
          className="card fixed inset-x-3 top-3 z-50 mx-auto max-w-xl overflow-hidden shadow-2xl outline-none sm:top-[12dvh]"
        >
          <Autocomplete.Root
            inline
            open
            keepHighlight
            autoHighlight="always"
            mode="none"
            items={groups}
            value={text}
            onValueChange={(next, { reason }) => {
              if (reason === "item-press") return;
              onEntered(false);
              onText(next);
            }}
          >
            <div className="flex items-center gap-2 border-b pr-2 pl-4">
              <Search className="size-4 shrink-0 text-muted" />
              <Autocomplete.Input
                ref={input}
                aria-label={TITLE}
                placeholder="Cluster, bundle, release, hold or page"
                maxLength={LONGEST_TEXT}
                className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-muted"
                onKeyDown={(event) => {
                  if (event.key !== "Enter" || !isSearching || event.nativeEvent.isComposing) return;
                  event.preventBaseUIHandler();
                  onEntered(true);
                }}
              />
              <Button variant="icon" aria-label="Close" onClick={onClose}>
                <X />
              </Button>
            </div>
            <Autocomplete.List
              ref={list}
              aria-label="Matches"
              aria-busy={isSearching}
              className="max-h-[60dvh] scroll-pt-8 scroll-pb-1.5 overflow-y-auto p-1.5 empty:hidden"
            >
              {(group: ChoiceGroup) => <Group key={group.label} group={group} onChoose={onClose} />}
            </Autocomplete.List>
            <p role="status" className="border-t px-4 py-2 text-xs text-muted wrap-anywhere">
              {error && <span className="text-danger">Only pages could be searched. {error.message}</span>}
              {!error && hintFor(groups, isSearching)}
            </p>
          </Autocomplete.Root>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function hintFor(groups: ChoiceGroup[], isSearching: boolean) {
  if (!groups.length) return isSearching ? "Searching…" : "Nothing matches.";
  return groups.some(({ items, matched }) => matched > items.length)
    ? "More match than are shown. Add a word, such as a cluster's name."
    : "↑ and ↓ choose, Enter opens, and Esc closes.";
}

function Group({ group: { label, items, matched }, onChoose }: { group: ChoiceGroup; onChoose: () => void }) {
  return (
    <Autocomplete.Group items={items}>
      <Autocomplete.GroupLabel className="caption flex justify-between px-2.5 pt-2 pb-1">
        {label} {matched > items.length && <span>{`${items.length} of ${formatNumber(matched)}`}</span>}
      </Autocomplete.GroupLabel>
      <Autocomplete.Collection>
        {(choice: Choice) => (
          <Autocomplete.Item
            key={choice.href}
            value={choice}
            render={<Link href={choice.href} />}
            className="flex items-baseline gap-x-3 rounded-md px-2.5 py-1.5 data-highlighted:bg-line pointer-coarse:py-2.5"
            onClick={onChoose}
          >
            <span className="font-medium wrap-anywhere">{choice.label}</span>{" "}
            <span className="min-w-0 flex-1 truncate text-right text-xs text-muted">{choice.detail}</span>
          </Autocomplete.Item>
        )}
      </Autocomplete.Collection>
    </Autocomplete.Group>
  );
}
