import { keepPreviousData, useMutation, useQueryClient } from "@tanstack/react-query";
import { get, useSteadyQuery } from "@/components/api/queries";
import { posting, request } from "@/components/api/request";
import { urls } from "@/components/navigation/urls";
import type { PolicyChange, PolicyDraft, PolicyEffect, WorkspacePolicies, WorkspacePolicy } from "@/lib/policy/views";

export const useWorkspacePolicies = () => useSteadyQuery(get<WorkspacePolicies>(urls.policy()));

export const usePolicyEffect = (draft: PolicyDraft) =>
  useSteadyQuery({
    queryKey: ["policy effect", draft],
    queryFn: ({ signal }) => request<PolicyEffect>(`${urls.policy()}/preview`, { ...posting(draft), signal }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

export function useChangePolicy() {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (change: PolicyChange) => request<WorkspacePolicy>(urls.policy(), posting(change)),
    onSettled: () => client.invalidateQueries(),
  });
}
