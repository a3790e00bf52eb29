import {
  keepPreviousData,
  skipToken,
  type UseQueryOptions,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { useState } from "react";
import { type Params, urls, withParams } from "@/components/navigation/urls";
import type { DriftDetail, DriftList, ReleaseDetail, ReleaseHooks, ValuesRequest } from "@/lib/dashboard/drift-views";
import type { Comparison } from "@/lib/drift/types";
import { get } from "./queries";
import { posting, request } from "./request";

/** Two texts of a megabyte each are not worth keeping for a page that was left. */
const COMPARISON = { placeholderData: keepPreviousData, gcTime: 0 };

/** A query without data forgets its error at each refetch, which would make the message blink as the fleet changes. */
function useSteadyQuery<Answer>(options: UseQueryOptions<Answer>) {
  const { data, error, errorUpdatedAt, dataUpdatedAt, isPlaceholderData, refetch } = useQuery(options);
  const [last, setLast] = useState(error);
  if (error && error !== last) setLast(error);
  const hasFailed = errorUpdatedAt > dataUpdatedAt;
  return {
    data: hasFailed && isPlaceholderData ? undefined : data,
    error: error ?? (hasFailed ? last : null),
    isPlaceholderData,
    refetch,
  };
}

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
