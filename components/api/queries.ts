import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { urls } from "@/components/navigation/urls";
import type { DecisionRequest, DeletionDetail, List, Status } from "@/lib/dashboard/views";
import { posting, request } from "./request";

/** A stream can die without an error, and only a failed request then shows that the server is gone. */
const STATUS_POLL_MS = 15_000;

/** A request ends with the page that made it, so that a slow one does not keep a connection from the next page. */
export const get = <Answer>(path: string) => ({
  queryKey: [path],
  queryFn: ({ signal }: { signal: AbortSignal }) => request<Answer>(path, { signal }),
});

export const useStatus = () => useQuery({ ...get<Status>("/status"), refetchInterval: STATUS_POLL_MS });

export const useList = <Row, Answer extends List<Row> = List<Row>>(path: string) =>
  useQuery({ ...get<Answer>(path), placeholderData: keepPreviousData });

export const useDeletion = (id: string) => useQuery(get<DeletionDetail>(urls.deletion(id)));

export function useDecide() {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (decision: DecisionRequest) => request("/decisions", posting(decision)),
    // Awaited, so that whatever follows a decision or a conflict starts from the present state.
    onSettled: () => client.invalidateQueries(),
  });
}
