import { counted, someOf } from "@/lib/collections";
import type { KubeClient } from "@/lib/kube/client";
import { type Address, isA, isTerminating, type KubeObject } from "@/lib/kube/object";
import { CLAIMS, type Claim, CRDS, type Crd, NAMESPACES, PODS, VOLUMES, type Volume } from "@/lib/kube/resources";
import { isBoundClaim } from "@/lib/plan/storage";
import { censusOf, typeNamed, typeOfCrd } from "./census";
import { listingOf, type Policy, type Rule, rulesFor } from "./policy";
import { namesIn, type Stake, staked, stillExist } from "./stake";

/** Why one object may not go, whoever asks. Each function throws when it cannot tell. */

/** Why a rule refuses now, if it does. */
export async function ruleReason(client: KubeClient, { whileAny, policy }: Rule) {
  if (!whileAny.length) return `GuardPolicy ${policy} always refuses it`;
  for (const name of whileAny) {
    const type = await typeNamed(client, name);
    const census = type && (await censusOf(client, type));
    if (type && census?.first.length) return `GuardPolicy ${policy} refuses it while ${stillExist(type, census)}`;
  }
  return undefined;
}

const wasEverServed = ({ status }: Crd) =>
  status?.conditions?.some((condition) => condition.type === "Established" && condition.status === "True");

async function objectsOfCrd(client: KubeClient, crd: Crd) {
  if (!wasEverServed(crd)) return undefined;
  const type = typeOfCrd(crd);
  const census = await censusOf(client, type);
  if (!census.first.length) return undefined;
  const more = async () => (await client.list(type, { metadataOnly: true })).map(staked);
  return { reason: stillExist(type, census), items: [], more };
}

async function claimsOfNamespace(client: KubeClient, { metadata }: KubeObject) {
  const first = (await client.list(CLAIMS, { namespace: metadata.name })).filter(isBoundClaim);
  if (!first.length) return undefined;
  const count = first.length;
  const reason = `It holds ${counted(count, "bound volume claim")} (${namesIn({ count, first })})`;
  return { reason, items: first.map(staked) };
}

async function mountersOf(client: KubeClient, { namespace, name }: Address) {
  const pods = await client.list(PODS, { namespace, fieldSelector: "status.phase!=Succeeded,status.phase!=Failed" });
  return pods
    .filter((pod) => !isTerminating(pod))
    .filter(({ spec }) => spec?.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === name))
    .map(({ metadata }) => metadata.name);
}

const mountedBy = (what: string, pods: string[]) =>
  pods.length
    ? { reason: `${what} is mounted by ${counted(pods.length, "pod")} (${someOf(pods)})`, items: [] }
    : undefined;

/** A claim with an owner is that owner's to delete: a pod's scratch space, a scale-down, an operator's replica. */
const podsOfClaim = async (client: KubeClient, claim: Claim) =>
  isBoundClaim(claim) && !claim.metadata.ownerReferences?.length
    ? mountedBy("It", await mountersOf(client, claim.metadata))
    : undefined;

async function podsOfVolume(client: KubeClient, { metadata, spec }: Volume) {
  const claim = spec?.claimRef && (await client.find(CLAIMS, spec.claimRef));
  if (claim?.spec?.volumeName !== metadata.name || !isBoundClaim(claim)) return undefined;
  return mountedBy(
    `Its claim ${claim.metadata.namespace}/${claim.metadata.name}`,
    await mountersOf(client, claim.metadata),
  );
}

function usersOfVolumes(client: KubeClient, object: KubeObject) {
  if (isA(object, CLAIMS)) return podsOfClaim(client, object);
  if (isA(object, VOLUMES)) return podsOfVolume(client, object);
  return isA(object, NAMESPACES) ? claimsOfNamespace(client, object) : undefined;
}

async function firstRuleReason(client: KubeClient, rules: Rule[]) {
  return (await Promise.all(rules.map((rule) => ruleReason(client, rule)))).find(Boolean);
}

async function crdStake(client: KubeClient, policy: Policy, crd: Crd, rules: Rule[]): Promise<Stake | undefined> {
  const listing = listingOf(policy, crd.metadata.name);
  if (listing.as === "own") return undefined;
  if (policy.problems.length) throw new Error(policy.problems[0]);
  const byPolicy =
    listing.as === "refused" ? `GuardPolicy ${listing.policy} always refuses it` : await firstRuleReason(client, rules);
  if (!byPolicy && listing.as === "allowed") return undefined;
  const use = await objectsOfCrd(client, crd);
  return byPolicy ? { items: [], ...use, reason: byPolicy } : use;
}

/** `type` is a name such as `issuers.cert-manager.io`. The stake leaves out the object itself. */
export async function stakeOfObject(
  client: KubeClient,
  policy: Policy,
  type: string,
  object: KubeObject,
): Promise<Stake | undefined> {
  const rules = rulesFor(policy, type, object.metadata);
  if (isA(object, CRDS)) return crdStake(client, policy, object, rules);
  const byPolicy = await firstRuleReason(client, rules);
  const use = policy.guardsVolumes ? await usersOfVolumes(client, object) : undefined;
  return byPolicy ? { items: [], ...use, reason: byPolicy } : use;
}
