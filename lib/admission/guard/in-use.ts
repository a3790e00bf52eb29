import { counted, present, someOf } from "@/lib/base/collections";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { type Address, isA, isTerminating, type KubeObject, resourceName } from "@/lib/kube/object";
import { CLAIMS, type Claim, CRDS, type Crd, NAMESPACES, PODS, VOLUMES, type Volume } from "@/lib/kube/resources";
import { isBoundClaim, LONGHORN_VOLUMES } from "@/lib/plan/storage";
import { isShortLived } from "@/lib/plan/workloads";
import { type AtRisk, namesIn, objectAtRisk, stillExist } from "./at-risk";
import { countObjects, typeNamed, typeOfCrd } from "./object-count";
import { type GuardRule, isNamedBy, listingOf, type Policy, rulesFor } from "./policy";

/** Why one object may not go, whoever asks. Each function throws when it cannot tell. */

/** Why a rule refuses now, if it does. */
export async function ruleReason(client: KubeClient, { whileAny, policy }: GuardRule) {
  if (!whileAny.length) return `GuardPolicy ${policy} always refuses it`;
  for (const name of whileAny) {
    const type = await typeNamed(client, name);
    const objectCount = type && (await countObjects(client, type));
    if (type && objectCount?.first.length)
      return `GuardPolicy ${policy} refuses it while ${stillExist(type, objectCount)}`;
  }
  return undefined;
}

const wasEverServed = ({ status }: Crd) =>
  status?.conditions?.some((condition) => condition.type === "Established" && condition.status === "True");

async function objectsOfCrd(client: KubeClient, crd: Crd) {
  if (!wasEverServed(crd)) return undefined;
  const type = typeOfCrd(crd);
  const objectCount = await countObjects(client, type);
  if (!objectCount.first.length) return undefined;
  const more = async () => (await client.list(type, { metadataOnly: true })).map(objectAtRisk);
  return { reason: stillExist(type, objectCount), items: [], more };
}

/** A cluster-scoped resource answers 404 in a namespace. */
async function listIn(client: KubeClient, name: string, namespace: string) {
  const type = await typeNamed(client, name);
  const objects = type && (await client.list(type, { namespace, metadataOnly: true }).catch(ignoring(404)));
  return (objects ?? []).filter((object) => !isTerminating(object));
}

function holding(first: KubeObject[], noun: string): AtRisk | undefined {
  const count = first.length;
  return count
    ? { reason: `It holds ${counted(count, noun)} (${namesIn({ count, first })})`, items: first.map(objectAtRisk) }
    : undefined;
}

async function ruledContents(client: KubeClient, rule: GuardRule, namespace: string) {
  const objects = await listIn(client, rule.refuse, namespace);
  // Plans do not list what a controller makes again, so no approval could name it.
  const named = objects.filter((it) => isNamedBy(rule, it.metadata) && !isShortLived(it));
  const atRisk = holding(named, named[0]?.kind ?? "");
  const why = atRisk && (await ruleReason(client, rule));
  return atRisk && why ? { ...atRisk, reason: `${atRisk.reason}. ${why}` } : undefined;
}

/** Once a namespace is terminating, nothing in it can be saved. Longhorn keeps every namespace's volumes in its own. */
async function contentsOfNamespace(client: KubeClient, policy: Policy, namespace: string) {
  const [claims, volumes] = policy.guardsVolumes
    ? await Promise.all([client.list(CLAIMS, { namespace }), listIn(client, resourceName(LONGHORN_VOLUMES), namespace)])
    : [[], []];
  const ruled = await Promise.all(policy.rules.map((rule) => ruledContents(client, rule, namespace)));
  const risks = present([
    holding(claims.filter(isBoundClaim), "bound volume claim"),
    holding(volumes, "Longhorn volume"),
    ...ruled,
  ]);
  return risks[0] && { reason: risks[0].reason, items: risks.flatMap(({ items }) => items) };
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

function usersOf(client: KubeClient, policy: Policy, object: KubeObject) {
  if (isA(object, CLAIMS)) return policy.guardsVolumes ? podsOfClaim(client, object) : undefined;
  if (isA(object, VOLUMES)) return policy.guardsVolumes ? podsOfVolume(client, object) : undefined;
  return isA(object, NAMESPACES) ? contentsOfNamespace(client, policy, object.metadata.name) : undefined;
}

async function firstRuleReason(client: KubeClient, rules: GuardRule[]) {
  return (await Promise.all(rules.map((rule) => ruleReason(client, rule)))).find(Boolean);
}

async function atRiskWithCrd(
  client: KubeClient,
  policy: Policy,
  crd: Crd,
  rules: GuardRule[],
): Promise<AtRisk | undefined> {
  const listing = listingOf(policy, crd.metadata.name);
  if (listing.as === "own") return undefined;
  if (policy.problems.length) throw new Error(policy.problems[0]);
  const byPolicy =
    listing.as === "refused" ? `GuardPolicy ${listing.policy} always refuses it` : await firstRuleReason(client, rules);
  if (!byPolicy && listing.as === "allowed") return undefined;
  const use = await objectsOfCrd(client, crd);
  return byPolicy ? { items: [], ...use, reason: byPolicy } : use;
}

/** `type` is a name such as `issuers.cert-manager.io`. What is at risk leaves out the object itself. */
export async function atRiskWithObject(
  client: KubeClient,
  policy: Policy,
  type: string,
  object: KubeObject,
): Promise<AtRisk | undefined> {
  const rules = rulesFor(policy, type, object.metadata);
  if (isA(object, CRDS)) return atRiskWithCrd(client, policy, object, rules);
  const byPolicy = await firstRuleReason(client, rules);
  const use = await usersOf(client, policy, object);
  return byPolicy ? { items: [], ...use, reason: byPolicy } : use;
}
