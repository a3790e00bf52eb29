import type { Crd } from "@/lib/kube/resources";

export const AUDIT_CRDS: Crd[] = [];
