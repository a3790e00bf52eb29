import { useState } from "react";
import { formatNumber } from "./text/format";

export function Names({ names, most = 3, total = names.length }: { names: string[]; most?: number; total?: number }) {
  const [expanded, setExpanded] = useState(false);
  if (total <= most + 1) return names.join(", ");
  return (
    <>
      {(expanded ? names : names.slice(0, most)).join(", ")}{" "}
      {expanded && total > names.length && `and ${formatNumber(total - names.length)} more `}
      <button
        type="button"
        aria-expanded={expanded}
        className="link font-normal"
        onClick={() => setExpanded(!expanded)}
      >
        {expanded ? "show fewer" : `and ${formatNumber(total - most)} more`}
      </button>
    </>
  );
}
