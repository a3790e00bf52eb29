import { Keyboard } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { Modal, ModalFooter } from "@/components/ui/modal";

const TITLE = "Keyboard shortcuts";
const HELP = {
  "/": "Search this page's list",
  j: "Next row",
  k: "Previous row",
  Enter: "Open the row",
  n: "Next change in a diff",
  p: "Previous change in a diff",
  Esc: "Leave the search field, or close a dialog",
  "?": "Show this list",
};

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
  const [helping, setHelping] = useState(false);

  useEffect(() => {
    const search = () => document.querySelector<HTMLElement>("[data-search]");
    const actions: Record<string, () => void> = {
      "/": () => search()?.focus(),
      j: () => focusRow(1),
      k: () => focusRow(-1),
      n: () => press("n"),
      p: () => press("p"),
      "?": () => setHelping(true),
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
  }, []);

  return (
    <>
      <Button
        variant="icon"
        className="max-md:hidden"
        title={TITLE}
        aria-label={TITLE}
        onClick={() => setHelping(true)}
      >
        <Keyboard />
      </Button>
      {helping && (
        <Modal title={TITLE} description="No shortcut makes a decision." onClose={() => setHelping(false)}>
          <dl className="space-y-2 px-5 pb-5">
            {Object.entries(HELP).map(([key, effect]) => (
              <div key={key} className="flex">
                <dt className="w-20">
                  <kbd className="rounded border bg-sunken px-1.5 py-0.5 font-mono text-xs">{key}</kbd>
                </dt>
                <dd>{effect}</dd>
              </div>
            ))}
          </dl>
          <ModalFooter>
            <Button onClick={() => setHelping(false)}>Close</Button>
          </ModalFooter>
        </Modal>
      )}
    </>
  );
}
