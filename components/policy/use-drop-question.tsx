import { useRouter } from "next/navigation";
import { useEffect, useEffectEvent, useState } from "react";
import { flushSync } from "react-dom";
import { Button } from "@/components/ui/button";
import { Modal, ModalFooter } from "@/components/ui/modal";

/** Runs the action, once the user has agreed to lose any edits. */
export type AskBeforeDropping = (action: () => void) => void;

const isThisPage = (href: string) => href.split("#")[0] === location.href.split("#")[0];

function linkAway({ target, ctrlKey, metaKey, shiftKey, altKey }: MouseEvent) {
  const link = target instanceof Element ? target.closest("a") : null;
  if (!link?.href || link.target || link.hasAttribute("download") || isThisPage(link.href)) return undefined;
  return ctrlKey || metaKey || shiftKey || altKey ? undefined : link.href;
}

/** Asks before a link, Back, Forward or closing the tab would drop edits. */
export function useDropQuestion(hasEdits: boolean, drop: () => void) {
  const router = useRouter();
  const [asked, setAsked] = useState<{ action: () => void }>();
  const ask: AskBeforeDropping = (action) => (hasEdits ? setAsked({ action }) : action());

  const onClick = useEffectEvent((event: MouseEvent) => {
    const href = linkAway(event);
    if (!href) return;
    // Next's links do nothing once the default is prevented.
    event.preventDefault();
    ask(() => router.push(href));
  });
  const onNavigate = useEffectEvent((event: NavigateEvent) => {
    const { navigationType, cancelable, destination } = event;
    if (navigationType !== "traverse" || !cancelable || isThisPage(destination.url)) return;
    event.preventDefault();
    ask(() => window.navigation.traverseTo(destination.key));
  });

  useEffect(() => {
    if (!hasEdits) return;
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("click", (event) => onClick(event), { capture: true, signal });
    window.addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
    window.navigation?.addEventListener("navigate", (event) => onNavigate(event), { signal });
    return () => listening.abort();
  }, [hasEdits]);

  const close = () => setAsked(undefined);
  const agree = () => {
    // The listeners must be gone before the action, or they would ask again.
    flushSync(() => {
      close();
      drop();
    });
    asked?.action();
  };
  const question = asked && (
    <Modal title="Drop your edits?" description="Your changes to this policy have not been saved." onClose={close}>
      <ModalFooter>
        <Button onClick={close}>Keep editing</Button>
        <Button variant="danger" onClick={agree}>
          Drop my edits
        </Button>
      </ModalFooter>
    </Modal>
  );
  return { ask, question };
}
