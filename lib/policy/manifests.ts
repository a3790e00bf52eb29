import type { Crd } from "@/lib/kube/resources";

export const POLICY_CRDS: Crd[] = [];
