import { keepPreviousData, useMutation, useQueryClient } from "@tanstack/react-query";
import { urls } from "@/components/navigation/urls";
import type { Policies, PolicyPreview, PolicyRequest, PolicyText } from "@/lib/dashboard/guard-views";
import { get, useSteadyQuery } from "./queries";
import { posting, request } from "./request";

export const usePolicies = (cluster: string | null) => useSteadyQuery(get<Policies>(urls.guardPolicy({ cluster })));

export const usePolicyPreview = (draft: PolicyRequest) =>
  useSteadyQuery({
    queryKey: ["policy preview", draft],
    queryFn: ({ signal }) => request<PolicyPreview>("/guard/policy/preview", { ...posting(draft), signal }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

export function useSavePolicy() {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (draft: PolicyRequest) => request<PolicyText>(urls.guardPolicy(), posting(draft)),
    onSuccess: () => client.invalidateQueries(),
  });
}

export const useAskToFinish = () =>
  useMutation({ mutationFn: (id: string) => request<{ deletion: string }>(urls.unfinished(), posting({ id })) });
