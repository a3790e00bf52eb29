import { Search } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Button } from "@/components/ui/button";

const load = () => import("./jump-dialog");

/** `code` is for a layout with no Latin letters. An editor that has used the keys keeps them. */
const isShortcut = ({ key, code, ctrlKey, metaKey, altKey, shiftKey, defaultPrevented }: KeyboardEvent) =>
  (ctrlKey || metaKey) &&
  !(altKey || shiftKey || defaultPrevented) &&
  (/^[a-z]$/i.test(key) ? key.toLowerCase() === "k" : code === "KeyK");

/** The button and the keys that open the search. Its code comes on demand. */
export function Jump() {
  const [code, setCode] = useState<Awaited<ReturnType<typeof load>>>();
  /** Absent while it is closed. */
  const [text, setText] = useState<string>();
  const [isEntered, setEntered] = useState(false);
  const [modifier, setModifier] = useState("Ctrl");

  const close = () => {
    setText(undefined);
    setEntered(false);
  };
  const open = () => {
    setText("");
    load().then(setCode, (error) => {
      console.error(error);
      close();
    });
  };

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!isShortcut(event)) return;
    event.preventDefault();
    if (text !== undefined) close();
    // A decision that is half made must not be left by a slip.
    else if (!document.querySelector("[role=dialog]")) open();
  });
  /** What is typed before the field has the focus is for the search, and not for the page below. */
  const onEarlyKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, ctrlKey, metaKey, target } = event;
    if (text === undefined || ctrlKey || metaKey || (target as Element).closest("[role=dialog]")) return;
    if (key === "Escape") close();
    else if (key === "Enter") setEntered(true);
    else if (key === "Backspace") setText((last) => last?.slice(0, -1));
    else if (key.length === 1) setText((last) => (last ?? "") + key);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });

  useEffect(() => {
    if (/Mac|iPhone|iPad/.test(navigator.userAgent)) setModifier("⌘");
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("keydown", (event) => onKeyDown(event), { signal });
    document.addEventListener("keydown", (event) => onEarlyKey(event), { signal, capture: true });
    return () => listening.abort();
  }, []);

  return (
    <>
      <Button
        aria-label="Jump to…"
        aria-haspopup="dialog"
        aria-keyshortcuts="Control+K Meta+K"
        className="font-normal text-muted max-sm:w-8 max-sm:border-transparent max-sm:px-0 lg:max-xl:px-2"
        onClick={open}
      >
        <Search />
        <span className="max-sm:hidden lg:max-xl:hidden">Jump to…</span>
        <kbd aria-hidden className="ml-3 rounded bg-sunken px-1 font-sans text-xs max-xl:hidden">
          {modifier} K
        </kbd>
      </Button>
      {code && text !== undefined && (
        <code.JumpDialog text={text} onText={setText} isEntered={isEntered} onEntered={setEntered} onClose={close} />
      )}
    </>
  );
}
