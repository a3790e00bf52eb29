import { type ReactNode, useState } from "react";
import { formatNumber } from "./text/format";

const STEP = 50;

interface Props<Value> {
  values: Value[];
  most?: number;
  className?: string;
  /** Returns a keyed `li`. */
  children: (value: Value) => ReactNode;
}

export function CappedList<Value>({ values, most = 5, className, children }: Props<Value>) {
  const [shown, setShown] = useState(most);
  const hidden = values.length - shown;
  return (
    <ul className={className}>
      {values.slice(0, shown).map(children)}
      {hidden > 0 && (
        <li>
          <button type="button" className="link" onClick={() => setShown(shown + STEP)}>
            {hidden > STEP ? `Show ${STEP} more of ${formatNumber(hidden)}` : `Show ${hidden} more`}
          </button>
        </li>
      )}
    </ul>
  );
}
