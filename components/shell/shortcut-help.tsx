import { Button } from "@/components/ui/button";
import { Modal, ModalFooter } from "@/components/ui/modal";

const HELP = {
  "Ctrl K": "Jump to a cluster, bundle, release, hold or page. On a Mac, also ⌘ K",
  "/": "Search this page's list",
  j: "Next row",
  k: "Previous row",
  Enter: "Open the row",
  n: "Next change in a diff",
  p: "Previous change in a diff",
  Esc: "Leave the search field, or close a dialog",
  "?": "Show this list",
};

export function ShortcutHelp({ title, onClose }: { title: string; onClose: () => void }) {
  return (
    <Modal title={title} description="No shortcut makes a decision." onClose={onClose}>
      <dl className="space-y-2 px-5 pb-5">
        {Object.entries(HELP).map(([key, effect]) => (
          <div key={key} className="flex">
            <dt className="w-20 shrink-0">
              <kbd className="rounded border bg-sunken px-1.5 py-0.5 font-mono text-xs">{key}</kbd>
            </dt>
            <dd>{effect}</dd>
          </div>
        ))}
      </dl>
      <ModalFooter>
        <Button onClick={onClose}>Close</Button>
      </ModalFooter>
    </Modal>
  );
}
