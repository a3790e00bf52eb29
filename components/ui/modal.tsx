import { Dialog } from "@base-ui/react/dialog";
import { type ReactNode, type RefObject, useRef } from "react";

interface Props {
  title: string;
  description: ReactNode;
  wide?: boolean;
  descriptionRef?: RefObject<HTMLParagraphElement | null>;
  onClose: () => void;
  children: ReactNode;
}

/** Focus starts on the text, so that a stray Enter confirms nothing. */
export function Modal({ title, description, wide, descriptionRef, onClose, children }: Props) {
  const ownRef = useRef<HTMLParagraphElement>(null);
  const text = descriptionRef ?? ownRef;
  return (
    <Dialog.Root open disablePointerDismissal onOpenChange={(open) => open || onClose()}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 z-40 bg-black/55" />
        <Dialog.Popup
          initialFocus={text}
          className={`card fixed inset-x-3 top-[4dvh] z-50 mx-auto max-h-[92dvh] scroll-pb-20 overflow-y-auto shadow-2xl outline-none ${wide ? "max-w-2xl" : "max-w-lg"}`}
        >
          <div className="space-y-1 p-5 pb-4 wrap-anywhere">
            <Dialog.Title className="text-lg font-semibold tracking-tight">{title}</Dialog.Title>
            <Dialog.Description ref={text} tabIndex={-1} className="text-muted outline-none">
              {description}
            </Dialog.Description>
          </div>
          {children}
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function ModalFooter({ children }: { children: ReactNode }) {
  return (
    <div className="sticky bottom-0 flex flex-wrap items-center justify-end gap-2 border-t bg-surface px-5 py-3">
      {children}
    </div>
  );
}
