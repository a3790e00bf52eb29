import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { urls } from "@/components/navigation/urls";
import type { DecisionRequest, DeletionDetail, List, Status } from "@/lib/dashboard/views";
import { request } from "./request";

/** A stream can die without an error, and only a failed request then shows that the server is gone. */
const STATUS_POLL_MS = 15_000;

const get = <Answer>(path: string) => ({ queryKey: [path], queryFn: () => request<Answer>(path) });

export const useStatus = () => useQuery({ ...get<Status>("/status"), refetchInterval: STATUS_POLL_MS });

export const useList = <Row>(path: string) => useQuery({ ...get<List<Row>>(path), placeholderData: keepPreviousData });

export const useDeletion = (id: string) => useQuery(get<DeletionDetail>(urls.deletion(id)));

export function useDecide() {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (decision: DecisionRequest) =>
      request("/decisions", {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(decision),
      }),
    // Awaited, so that whatever follows a decision or a conflict starts from the present state.
    onSettled: () => client.invalidateQueries(),
  });
}
