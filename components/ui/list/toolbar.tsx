import { Search, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../button";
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
      {filters.map((filter) => (
        <FilterControl key={filter.param} {...filter} params={params} />
      ))}
      <span aria-live="polite" className="ml-auto text-xs text-muted tabular-nums">
        {children}
      </span>
    </search>
  );
}

function FilterControl({ param, label, options, params }: Filter & Pick<Props, "params">) {
  const value = params.values[param] ?? "";
  if (!options) {
    return (
      value && (
        <Button className="max-w-full" title="Remove this filter" onClick={() => params.set(param, "")}>
          <span className="font-normal text-muted">{label}</span> <span className="truncate">{value}</span>
          <X />
        </Button>
      )
    );
  }
  return (
    <select
      aria-label={label}
      className="control"
      value={value}
      onChange={(event) => params.set(param, event.target.value)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  );
}
