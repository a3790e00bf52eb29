import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { withParams } from "@/components/shell/navigation/urls";
import type { Receipt, ReceiptItem, ReceiptObjects } from "@/lib/server/views/receipts";

/** Only releases are watched on a downstream cluster, so no event tells that one of their objects has gone. */
const POLL_MS = 3_000;

const receiptPath = (id: string) => `/receipts/${encodeURIComponent(id)}`;

export function useReceipt(id: string) {
  const [params, setParams] = useState({ q: "", page: 1 });
  const query = useSteadyQuery({
    ...get<Receipt>(withParams(receiptPath(id), params)),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data ? POLL_MS : false),
  });
  return { ...query, params, setParams };
}

export type ReceiptQuery = ReturnType<typeof useReceipt>;

export function useObjects(id: string, item: ReceiptItem, page: number) {
  const { queryKey, queryFn } = get<ReceiptObjects>(withParams(`${receiptPath(id)}/objects`, { item: item.id, page }));
  return useSteadyQuery({
    queryKey: [...queryKey, item.state],
    queryFn,
    placeholderData: keepPreviousData,
    // It waits for a cluster, so the pages' refresh must not wait for it.
    staleTime: "static",
    gcTime: 0,
    refetchInterval: POLL_MS,
  });
}
