import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 300;

/** The text as it was at the last pause in typing. */
export function useSettled(text: string) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_PAUSE_MS, text);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}
