import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Modal, ModalFooter } from "@/components/ui/modal";

interface Props {
  label: string;
  icon: LucideIcon;
  /** Why the action cannot be taken. The button then shows this in place of its dialog. */
  unavailable?: string;
  /** The dialog, which is made anew each time that it opens. */
  children: (close: () => void) => ReactNode;
}

/** Opens the dialog of one action on drift. */
export function ActionButton({ label, icon: Icon, unavailable, children }: Props) {
  // What was opened stays open, also when the page behind it changes.
  const [opened, setOpened] = useState<{ refusal?: string }>();
  const close = () => setOpened(undefined);
  return (
    <>
      <Button
        aria-haspopup="dialog"
        className={unavailable ? "text-muted" : ""}
        title={unavailable}
        onClick={() => setOpened({ refusal: unavailable })}
      >
        <Icon /> {label}
      </Button>
      {opened?.refusal ? (
        <Modal title={`${label.replace(/…$/, "")} is not available`} description={opened.refusal} onClose={close}>
          <ModalFooter>
            <Button onClick={close}>Close</Button>
          </ModalFooter>
        </Modal>
      ) : (
        opened && children(close)
      )}
    </>
  );
}
