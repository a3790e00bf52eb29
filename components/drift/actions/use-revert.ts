import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { isRefusal, newRequestId, posting, request } from "@/components/shell/api/request";
import { urls } from "@/components/shell/navigation/urls";
import { packed, unique } from "@/lib/base/collections";
import { MOST_REVERTED_CLUSTERS } from "@/lib/server/views/constants";
import type { RevertItem, RevertPreview, RevertResult } from "@/lib/server/views/revert";

const inBatches = <Item>(items: Item[]) => packed(items, () => 1, MOST_REVERTED_CLUSTERS);

/** `places` is absent for the whole object. A preview must stay as it was shown, so no change in the fleet renews it. */
export function useRevertPreview(id: string, clusters: string[], places: string[] | undefined) {
  return useQuery({
    queryKey: ["revert-preview", id, clusters, places],
    enabled: clusters.length > 0 && places?.length !== 0,
    staleTime: "static",
    gcTime: 0,
    async queryFn({ signal }): Promise<RevertPreview> {
      const parts: RevertPreview[] = [];
      for (const batch of inBatches(clusters)) {
        const asked = { ...posting({ clusters: batch, places }), signal };
        parts.push(await request<RevertPreview>(`${urls.driftRow(id)}/revert-preview`, asked));
      }
      return { places: unique(parts.flatMap((part) => part.places)), items: parts.flatMap((part) => part.items) };
    },
  });
}

export const lacksFirstApproval = ({ approvals }: RevertItem) => approvals?.given.length === 0;

/** An approval must revert nothing, and a batch in which no cluster lacks one would be carried out at once. */
export function itemsToSend(previewed: RevertItem[]) {
  const items = previewed.filter(({ revision }) => revision);
  return items.some(lacksFirstApproval) ? items.filter(lacksFirstApproval) : items;
}

interface Order {
  items: RevertItem[];
  places?: string[];
  reason: string;
  confirm: string[];
  breakFreeze: boolean;
}

/** Sends one batch of clusters after the other, and stops at the first that does not go through. */
export function useRevert(id: string) {
  const [outcomes, setOutcomes] = useState<RevertResult["outcomes"]>([]);
  const { mutate, isPending, error, reset, variables } = useMutation({
    async mutationFn({ items, ...order }: Order) {
      for (const batch of inBatches(items)) {
        const shown = batch.map(({ cluster, revision }) => ({ cluster, revision }));
        const body = { ...order, items: shown, requestId: newRequestId() };
        const result = await request<RevertResult>(`${urls.driftRow(id)}/revert`, posting(body));
        setOutcomes((earlier) => [...earlier, ...result.outcomes]);
        if (result.outcomes.some((outcome) => outcome.result === "failed")) return;
      }
    },
  });
  const scope = outcomes.length ? "In the next batch of clusters: " : "";
  const doubt = isRefusal(error) ? "" : " It may have been done all the same, so look at the audit log first.";
  return {
    send: mutate,
    isPending,
    asked: variables?.items.length ?? 0,
    outcomes,
    failure: error && scope + error.message + doubt,
    reset,
  };
}
