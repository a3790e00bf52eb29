import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef } from "react";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { hasStatus, isRefusal, newRequestId, posting, request } from "@/components/shell/api/request";
import type { DecisionRequest } from "@/lib/server/views/fleet";

const LOOK_AGAIN_MS = 2_000;

const leavesDoubt = (error: Error | null) => error !== null && !isRefusal(error);

/**
 * Sends a decision once, and only at the admin's click. When the answer is lost, it asks whether that very request was
 * stored. The same decision sent again has the same request id, so the server stores it once.
 */
export function useDecision(onStored: (decision: DecisionRequest) => void) {
  const client = useQueryClient();
  // State follows a click only with the next render, which can be after the second of a double click.
  const isSending = useRef(false);
  const { mutate, reset, variables, error, isPending, isSuccess } = useMutation({
    mutationFn: (decision: DecisionRequest) => request("/decisions", posting(decision)),
    // Awaited, so that whatever follows a decision or a conflict starts from the present state.
    onSettled: () =>
      client.invalidateQueries().finally(() => {
        isSending.current = false;
      }),
  });
  const isInDoubt = leavesDoubt(error);
  const lookup = useSteadyQuery({
    ...get<object>(`/decisions/${variables?.requestId}`),
    enabled: isInDoubt,
    refetchInterval: LOOK_AGAIN_MS,
  });

  const isStored = isSuccess || (isInDoubt && lookup.data !== undefined);
  const finish = useEffectEvent(() => {
    if (variables) onStored(variables);
    reset();
  });
  useEffect(() => {
    if (isStored) finish();
  }, [isStored]);

  const send = (decision: DecisionRequest) => {
    if (isSending.current || isStored) return;
    isSending.current = true;
    const repeat = { ...decision, requestId: variables?.requestId };
    const isRepeat = isInDoubt && JSON.stringify(repeat) === JSON.stringify(variables);
    mutate(isRepeat ? repeat : { ...decision, requestId: newRequestId() });
  };
  const doubt = hasStatus(lookup.error, 404) ? "not-stored" : "unknown";
  const wasTooLate = isInDoubt && hasStatus(lookup.error, 409);
  return {
    send,
    reset,
    isSending: isPending || isStored,
    error: wasTooLate ? lookup.error : error,
    doubt: isInDoubt && !isStored && !wasTooLate ? doubt : undefined,
  } as const;
}

export type Sending = ReturnType<typeof useDecision>;
