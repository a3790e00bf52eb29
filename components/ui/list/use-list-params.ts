import { useSearchParams } from "next/navigation";
import { parseAsInteger, parseAsString, useQueryState, useQueryStates } from "nuqs";
import { useEffect, useMemo } from "react";
import { noteRenderedSearch, noteUrlWrite } from "../url-writes";
import type { Filter } from "./types";

const text = parseAsString.withDefault("");

/** The search text, filters and page of a list, kept in the URL. */
export function useListParams(filters: Filter[]) {
  const parsers = useMemo(
    () => Object.fromEntries(["q", ...filters.map(({ param }) => param)].map((param) => [param, text])),
    [filters],
  );
  const [values, setValues] = useQueryStates(parsers);
  const [page, setPage] = useQueryState("page", parseAsInteger.withDefault(1));
  const search = useSearchParams().toString();
  useEffect(() => noteRenderedSearch(search), [search]);
  return {
    values,
    page: Math.max(page, 1),
    setPage: (next: number) => setPage(next, { history: "push" }),
    set(param: string, value: string) {
      noteUrlWrite(setValues({ [param]: value }));
      setPage(null);
    },
    clear() {
      noteUrlWrite(setValues(null));
      setPage(null);
    },
  };
}

export type ListParams = ReturnType<typeof useListParams>;
