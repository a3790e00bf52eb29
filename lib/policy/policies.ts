import { oncePer } from "@/lib/base/memo";
import type { Labels } from "@/lib/kube/object";
import type { GatePolicy } from "./records";
import type { LabelledCluster } from "./selector";
import { DEFAULT_TERMS, type PolicySettings, termsOf } from "./terms";

/** The terms of every workspace. */
export interface GatePolicies {
  own: ReadonlyMap<string, PolicySettings>;
  /** For a workspace with no policy. */
  otherwise: PolicySettings;
  /** Changes whenever any of them does. */
  version: string;
  /** The labels that count for a cluster. Without it, none are known. */
  labelsOf?(cluster: string): Labels[];
}

const rememberedTerms = oncePer(termsOf);

export const policiesOf = (stored: GatePolicy[]): GatePolicies => ({
  own: new Map(stored.map((policy) => [policy.metadata.namespace ?? "", rememberedTerms(policy)])),
  otherwise: DEFAULT_TERMS,
  version: stored.map(({ metadata }) => `${metadata.uid} ${metadata.generation}`).join(),
});

export const termsIn = ({ own, otherwise }: GatePolicies, workspace: string) => own.get(workspace) ?? otherwise;

export const labelledIn = (policies: GatePolicies, cluster: string): LabelledCluster => ({
  cluster,
  labels: policies.labelsOf?.(cluster) ?? [],
});
