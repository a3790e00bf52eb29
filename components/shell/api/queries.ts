import { keepPreviousData, type UseQueryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { SessionView } from "@/lib/server/views/access";
import type { DeletionDetail, List, Status } from "@/lib/server/views/fleet";
import type { InboxList } from "@/lib/server/views/inbox";
import { urls } from "../navigation/urls";
import { ApiError, request } from "./request";

/** A stream can die without an error, and only a failed request then shows that the server is gone. */
const STATUS_POLL_MS = 15_000;
const PROGRESS_POLL_MS = 500;
/** No event tells that an approval of a review has expired. */
const INBOX_POLL_MS = 60_000;

/** A request ends with the page that made it, so that a slow one does not keep a connection from the next page. */
export const get = <Answer>(path: string) => ({
  queryKey: [path],
  queryFn: ({ signal }: { signal: AbortSignal }) => request<Answer>(path, { signal }),
});

/** Also asks again when its page is opened again. */
export const polled = (everyMs: number) => ({ refetchInterval: everyMs, refetchOnMount: "always" }) as const;

/** A query without data forgets its error at each refetch, which would make the message blink as the fleet changes. */
export function useSteadyQuery<Answer>(options: UseQueryOptions<Answer>) {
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

export const useStatus = () => useQuery({ ...get<Status>("/status"), refetchInterval: STATUS_POLL_MS });

const percentIn = (error: unknown) => (error instanceof ApiError ? error.percentRead : undefined);

/** Set at a cold start, for someone who gets neither a status nor events until their workspaces are known. */
export function usePercentRead() {
  const { data, error } = useSteadyQuery({
    ...get<Status>("/status"),
    refetchInterval: ({ state }) => percentIn(state.error) !== undefined && PROGRESS_POLL_MS,
  });
  return data ? undefined : percentIn(error);
}

export const useInbox = () => useQuery({ ...get<InboxList>(urls.inbox()), refetchInterval: INBOX_POLL_MS });

export const useSession = () => useQuery(get<SessionView>("/session"));

/** `pollMs` is for a list whose changes no event tells of. */
export const useList = <Row, Answer extends List<Row> = List<Row>>(path: string, pollMs?: number) =>
  useQuery({ ...get<Answer>(path), placeholderData: keepPreviousData, ...(pollMs && polled(pollMs)) });

/** A pending deletion or upgrade. */
export const usePending = (path: string) => useSteadyQuery(get<DeletionDetail>(path));
