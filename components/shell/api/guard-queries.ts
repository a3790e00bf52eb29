import { useMutation } from "@tanstack/react-query";
import type { Policies } from "@/lib/server/views/guard";
import { urls } from "../navigation/urls";
import { get, useSteadyQuery } from "./queries";
import { posting, request } from "./request";

/** No event tells of a change to a guard's policy. */
const POLICY_POLL_MS = 5_000;

export const usePolicies = (cluster: string | null) =>
  useSteadyQuery({ ...get<Policies>(urls.guardPolicy({ cluster })), refetchInterval: POLICY_POLL_MS });

export const useAskToFinish = () =>
  useMutation({ mutationFn: (id: string) => request<{ deletion: string }>(urls.unfinished(), posting({ id })) });
