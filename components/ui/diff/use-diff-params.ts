import { useMediaQuery } from "@base-ui/react/unstable-use-media-query";
import { parseAsBoolean, parseAsStringLiteral, useQueryState } from "nuqs";

const modeParser = parseAsStringLiteral(["split", "inline"] as const);
const STORED_MODE = "diff-mode";

export const useNoise = () => useQueryState("noise", parseAsBoolean.withDefault(false));

/** The URL's, or else the last one chosen, or else the one that fits. Only for what the server does not render. */
export function useDiffMode() {
  const [asked, setAsked] = useQueryState("mode", modeParser);
  const isNarrow = useMediaQuery("(width < 56rem)", { noSsr: true });
  const mode = asked ?? modeParser.parse(localStorage.getItem(STORED_MODE) ?? "") ?? (isNarrow ? "inline" : "split");
  const choose = (chosen: typeof mode) => {
    setAsked(chosen);
    localStorage.setItem(STORED_MODE, chosen);
  };
  return [mode, choose] as const;
}
