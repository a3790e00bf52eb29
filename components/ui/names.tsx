import { Fragment, type ReactNode, useState } from "react";
import { formatNumber } from "./text/format";

export interface NamesProps {
  names: string[];
  most?: number;
  /** For a list that the server has cut short. */
  total?: number;
  /** Gives a link, say, in the place of each name. */
  show?: (name: string) => ReactNode;
}

export function Names({ names, most = 3, total = names.length, show = (name) => name }: NamesProps) {
  const [expanded, setExpanded] = useState(false);
  const joined = (some: string[]) =>
    some.map((name, at) => (
      <Fragment key={at}>
        {at > 0 && ", "}
        {show(name)}
      </Fragment>
    ));
  if (total <= most + 1) return joined(names);
  return (
    <>
      {joined(expanded ? names : names.slice(0, most))}{" "}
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
