import { useState } from "react";

export function Names({ names, most = 3 }: { names: string[]; most?: number }) {
  const [expanded, setExpanded] = useState(false);
  if (names.length <= most + 1) return names.join(", ");
  return (
    <>
      {(expanded ? names : names.slice(0, most)).join(", ")}{" "}
      <button
        type="button"
        aria-expanded={expanded}
        className="link font-normal"
        onClick={() => setExpanded(!expanded)}
      >
        {expanded ? "show fewer" : `and ${names.length - most} more`}
      </button>
    </>
  );
}
