import { Combobox } from "@base-ui/react/combobox";
import { Check, ChevronDown } from "lucide-react";
import { useId } from "react";
import { matches } from "@/lib/base/collections";
import { formatNumber } from "./text/format";

const MOST_SHOWN = 100;

interface Props {
  label: string;
  values: string[];
  value: string;
  nameOf: (value: string) => string;
  onChange: (value: string) => void;
}

/** One choice among what may be thousands. */
export function SearchSelect({ label, values, value, nameOf, onChange }: Props) {
  const id = useId();
  return (
    <Combobox.Root
      autoHighlight
      items={values}
      limit={MOST_SHOWN}
      value={value}
      itemToStringLabel={nameOf}
      filter={(item, query) => matches(query, nameOf(item))}
      onValueChange={(chosen) => chosen !== null && onChange(chosen)}
    >
      <div className="w-full space-y-1 sm:w-64">
        <label htmlFor={id} className="caption block">
          {label}
        </label>
        <div className="relative">
          <Combobox.Input
            id={id}
            className="control w-full truncate pr-8!"
            onFocus={(event) => event.target.select()}
          />
          <ChevronDown className="pointer-events-none absolute top-2 right-2 size-4 text-muted" />
        </div>
      </div>
      <Combobox.Portal>
        <Combobox.Positioner sideOffset={4} className="z-30">
          <Combobox.Popup className="card w-(--anchor-width) overflow-hidden shadow-lg">
            <Combobox.Empty className="px-3 py-2 text-muted empty:p-0">Nothing matches.</Combobox.Empty>
            <Combobox.List aria-label={label} className="max-h-64 overflow-y-auto">
              {(item: string) => (
                <Combobox.Item
                  key={item}
                  value={item}
                  className="flex cursor-pointer items-center justify-between gap-2 px-3 py-1.5 wrap-anywhere data-highlighted:bg-line"
                >
                  {nameOf(item)}
                  <Combobox.ItemIndicator>
                    <Check className="size-4" />
                  </Combobox.ItemIndicator>
                </Combobox.Item>
              )}
            </Combobox.List>
            {values.length > MOST_SHOWN && (
              <p className="border-t px-3 py-1.5 text-xs text-muted">
                Type to search all {formatNumber(values.length)}.
              </p>
            )}
          </Combobox.Popup>
        </Combobox.Positioner>
      </Combobox.Portal>
    </Combobox.Root>
  );
}
