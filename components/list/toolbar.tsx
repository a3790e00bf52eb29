import { Search } from "lucide-react";
import type { ReactNode } from "react";
import type { Filter } from "./types";
import type { ListParams } from "./use-list-params";

interface Props {
  noun: string;
  filters: Filter[];
  params: ListParams;
  children?: ReactNode;
}

export function Toolbar({ noun, filters, params, children }: Props) {
  return (
    <search className="flex flex-wrap items-center gap-2 border-b px-4 py-2.5">
      <div className="relative w-full sm:w-72">
        <Search className="pointer-events-none absolute top-2 left-2.5 size-4 text-muted" />
        <input
          type="search"
          data-search
          aria-label={`Search ${noun}`}
          aria-keyshortcuts="/"
          placeholder={`Search ${noun}`}
          className="control w-full pl-8!"
          value={params.values.q ?? ""}
          onChange={(event) => params.set("q", event.target.value)}
        />
      </div>
      {filters.map(({ param, label, options }) => (
        <select
          key={param}
          aria-label={label}
          className="control"
          value={params.values[param] ?? ""}
          onChange={(event) => params.set(param, event.target.value)}
        >
          <option value="">Any {label.toLowerCase()}</option>
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      ))}
      <span aria-live="polite" className="ml-auto text-xs text-muted tabular-nums">
        {children}
      </span>
    </search>
  );
}
