import { present } from "@/lib/base/collections";
import { isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import type { ClusterIndex } from "@/lib/plan/cluster-index";
import { stillExist } from "./at-risk";
import { type GuardRule, isNamedBy, listingOf, OWN_CRDS, type Policy } from "./policy";

/** A policy, beside a reading of its whole cluster. */
export interface GuardedCluster {
  index: ClusterIndex;
  policy: Policy;
  /** The resources that the policy's rules name, where the cluster serves them. */
  types: Map<string, Resource | undefined>;
}

export function whyRefusing({ index, types }: GuardedCluster, { whileAny, policy }: GuardRule) {
  if (!whileAny.length) return `GuardPolicy ${policy} always refuses it`;
  const type = present(whileAny.map((name) => types.get(name))).find((candidate) => index.all(candidate).length);
  const first = type ? index.all(type) : [];
  return type && `GuardPolicy ${policy} refuses it while ${stillExist(type, { first, count: first.length })}`;
}

export function whyPolicyRefuses(guarded: GuardedCluster, object: KubeObject) {
  const { policy, types } = guarded;
  const listing = isA(object, CRDS as Resource) ? listingOf(policy, object.metadata.name) : undefined;
  if (listing?.as === "own") return undefined;
  if (listing?.as === "refused") return `GuardPolicy ${listing.policy} always refuses it, by ${listing.pattern}`;
  const names = (rule: GuardRule) => {
    const type = types.get(rule.refuse);
    return type && !OWN_CRDS.includes(rule.refuse) && isA(object, type) && isNamedBy(rule, object.metadata);
  };
  return present(policy.rules.filter(names).map((rule) => whyRefusing(guarded, rule)))[0];
}
