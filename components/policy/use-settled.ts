import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 300;

/** The text as it was at the last pause in typing. One that was loaded, and not typed, counts at once. */
export function useSettled(text: string, loads: number) {
  const [settled, setSettled] = useState({ text, loads });
  if (settled.loads !== loads) setSettled({ text, loads });
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_PAUSE_MS, { text, loads });
    return () => clearTimeout(timer);
  }, [text, loads]);
  return settled.text;
}
