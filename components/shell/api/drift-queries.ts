import { keepPreviousData, skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import type { Comparison } from "@/lib/drift/types";
import type { DriftDetail, DriftList } from "@/lib/server/views/drift";
import type { ReleaseDetail, ReleaseHooks, ValuesRequest } from "@/lib/server/views/releases";
import { type Params, urls, withParams } from "../navigation/urls";
import { get, useSteadyQuery } from "./queries";
import { posting, request } from "./request";

/** Two texts of a megabyte each are not worth keeping for a page that was left. */
const COMPARISON = { placeholderData: keepPreviousData, gcTime: 0 };

export const useDrift = () => useQuery(get<DriftList>(urls.drift()));

export const useDriftRow = (id: string, params: Params) =>
  useSteadyQuery<DriftDetail>({ ...get<DriftDetail>(urls.driftRow(id, params)), ...COMPARISON });

export function useCheckAgain() {
  const client = useQueryClient();
  return useMutation({
    mutationFn: () => request("/drift/checks", posting({})),
    onSuccess: () => client.invalidateQueries(),
  });
}

export const useRelease = (id: string) => useSteadyQuery(get<ReleaseDetail>(withParams("/releases/detail", { id })));

export const useHooks = (params: Params) =>
  useSteadyQuery({ ...get<ReleaseHooks>(urls.releaseHooks(params)), gcTime: 0 });

export const useValues = (asked: ValuesRequest | undefined) =>
  useSteadyQuery<Comparison>({
    queryKey: [urls.releaseValues(), asked],
    queryFn: asked
      ? ({ signal }) => request<Comparison>(urls.releaseValues(), { ...posting(asked), signal })
      : skipToken,
    ...COMPARISON,
  });
