import { Keyboard } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { Button } from "@/components/ui/button";

const TITLE = "Keyboard shortcuts";

function focusRow(step: 1 | -1) {
  const rows = [...document.querySelectorAll<HTMLElement>("main [data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  const row = rows[current < 0 ? 0 : current + step];
  // Focusing the row's link lets the browser handle Enter.
  (row?.querySelector("a") ?? row)?.focus();
}

const press = (key: string) => document.querySelector<HTMLElement>(`button[aria-keyshortcuts="${key}"]`)?.click();

function isForThePage({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey || !(target instanceof Element)) return false;
  return !target.closest("input:not([type=checkbox], [type=radio]), textarea:not([readonly]), select, [role=dialog]");
}

export function Shortcuts() {
  const [help, setHelp] = useState<typeof import("./shortcut-help")>();
  // The first page needs no other dialog, so its code comes on demand. If it cannot, the page must stay as it is.
  const showHelp = useCallback(() => void import("./shortcut-help").then(setHelp, console.error), []);

  useEffect(() => {
    const search = () => document.querySelector<HTMLElement>("[data-search]");
    const actions: Record<string, () => void> = {
      "/": () => search()?.focus(),
      j: () => focusRow(1),
      k: () => focusRow(-1),
      n: () => press("n"),
      p: () => press("p"),
      "?": showHelp,
    };
    const leaveSearch = () => document.querySelector("main")?.focus({ preventScroll: true });
    const onKeyDown = (event: KeyboardEvent) => {
      const leavesSearch = event.key === "Escape" && event.target === search();
      const action = leavesSearch ? leaveSearch : isForThePage(event) && actions[event.key];
      if (!action) return;
      event.preventDefault();
      action();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, [showHelp]);

  return (
    <>
      <Button variant="icon" className="max-md:hidden" title={TITLE} aria-label={TITLE} onClick={showHelp}>
        <Keyboard />
      </Button>
      {help && <help.ShortcutHelp title={TITLE} onClose={() => setHelp(undefined)} />}
    </>
  );
}
