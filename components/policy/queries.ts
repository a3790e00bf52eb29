import { keepPreviousData, useMutation, useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { posting, request } from "@/components/shell/api/request";
import { urls } from "@/components/shell/navigation/urls";
import type { WorkspacePolicies } from "@/lib/server/views/policy";

const PREVIEW_POLL_MS = 10_000;

export const useWorkspacePolicies = () => useSteadyQuery(get<WorkspacePolicies>(urls.policy()));

/** It is polled. To ask at each change of a busy fleet would use up the POSTs that a user may send. */
export const usePreview = <Preview>(url: string, draft: object, revisions: string) =>
  useSteadyQuery({
    queryKey: ["policy preview", url, draft, revisions],
    queryFn: ({ signal }) => request<Preview>(`${url}/preview`, { ...posting(draft), signal }),
    placeholderData: keepPreviousData,
    staleTime: "static",
    refetchInterval: PREVIEW_POLL_MS,
    gcTime: 0,
  });

/** Sends at once or fails, and never two at a time. `isPending` comes too late to stop the second of two clicks. */
export function useWrite<Answer>(url: string) {
  const client = useQueryClient();
  const isSending = useRef(false);
  const { mutate, isPending, error, reset } = useMutation({
    mutationFn: (body: object) => request<Answer>(url, posting(body)),
    onSettled() {
      isSending.current = false;
      void client.invalidateQueries();
    },
  });
  const send = (body: object, onSuccess: (answer: Answer) => void) => {
    if (isSending.current) return;
    isSending.current = true;
    mutate(body, { onSuccess });
  };
  return { send, isPending, error, reset };
}
