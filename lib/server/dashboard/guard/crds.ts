import { type GuardedCluster, whyPolicyRefuses } from "@/lib/admission/guard/guarded-cluster";
import { fits, listingOf, OWN_CRDS, rulesFor } from "@/lib/admission/guard/policy";
import { releaseOwning } from "@/lib/admission/guard/releases";
import { counted, present } from "@/lib/base/collections";
import { addressText, isTerminating, resourceName } from "@/lib/kube/object";
import { CRDS, type Crd } from "@/lib/kube/resources";
import { CRD_STATES, type CrdRow, type PolicyPreview, type WebhookHealth } from "@/lib/server/views/guard";
import { exposedByGuard } from "../policy/exposure";
import { examplesOf, type RuleMatches, ruleRows } from "./rules";

type Ruling = Pick<CrdRow, "state" | "why" | "isByFault">;

function rulingOn(guarded: GuardedCluster, crd: Crd, objects: number | undefined): Ruling {
  const { policy } = guarded;
  const listing = listingOf(policy, crd.metadata.name);
  if (listing.as === "own") return { state: "allowed", why: "The guard never blocks its own removal" };
  if (policy.problems[0]) return { state: "protected", why: policy.problems[0], isByFault: true };
  const why = whyPolicyRefuses(guarded, crd);
  if (why) return { state: "protected", why };
  if (listing.as === "allowed")
    return { state: "allowed", why: `GuardPolicy ${listing.policy} allows it, by ${listing.pattern}` };
  if (objects === undefined) return { state: "unknown", why: "Its objects could not be counted" };
  return objects ? { state: "protected", why: "It has objects" } : { state: "empty", why: "It has no objects" };
}

function withGuard(
  guarded: GuardedCluster,
  crd: Crd,
  { state, detail }: WebhookHealth,
  objects: number | undefined,
): Ruling {
  if (isTerminating(crd)) return { state: "allowed", why: "It is already being deleted" };
  if (state === "up" || OWN_CRDS.includes(crd.metadata.name)) return rulingOn(guarded, crd, objects);
  if (state === "down")
    return { state: "protected", why: "The guard is down, so no CRD can be deleted", isByFault: true };
  if (objects === 0) return { state: "empty", why: "It has no objects" };
  return state === "absent"
    ? { state: "unguarded", why: "This cluster has no guard" }
    : { state: "unknown", why: detail ?? "" };
}

function crdRow(guarded: GuardedCluster, crd: Crd, guard: WebhookHealth): CrdRow {
  const { index, policy } = guarded;
  const { name } = crd.metadata;
  const type = { apiVersion: `${crd.spec?.group}/`, kind: crd.spec?.names.kind ?? "" };
  const found = index.all(type);
  const { gaps, exhaustive } = index.inventory;
  const isServed = crd.spec?.versions?.some(({ served }) => served);
  const isCounted =
    isServed && (exhaustive || (gaps.length > 0 && !gaps.some((gap) => gap.includes(crd.spec?.group ?? ""))));
  const objects = found.length || isCounted ? found.length : undefined;
  const release = releaseOwning(crd);
  return {
    id: name,
    kind: type.kind,
    objects,
    examples: examplesOf(found),
    release: release && addressText(release),
    ...withGuard(guarded, crd, guard, objects),
    isMatched: "pattern" in listingOf(policy, name) || rulesFor(policy, resourceName(CRDS), crd.metadata).length > 0,
  };
}

export const crdRows = (guarded: GuardedCluster, guard: WebhookHealth) =>
  guarded.index
    .all(CRDS)
    .map((crd) => crdRow(guarded, crd, guard))
    .sort((a, b) => CRD_STATES.indexOf(a.state) - CRD_STATES.indexOf(b.state) || a.id.localeCompare(b.id));

export function previewOf(guarded: GuardedCluster, guard: WebhookHealth, reach: RuleMatches): PolicyPreview {
  const { policy, types } = guarded;
  const rows = crdRows(guarded, guard);
  const crds = rows.filter(({ isMatched }) => isMatched);
  const idle = [...policy.allowCrds, ...policy.refuseCrds].filter(
    ({ pattern }) => !rows.some(({ id }) => fits(pattern, id)),
  );
  // An exception is worth knowing about before a guard is there to follow it.
  const exposed = crdRows(guarded, { state: "up" }).filter(
    ({ id, state, objects }) => state === "allowed" && listingOf(policy, id).as === "allowed" && objects !== 0,
  );
  return {
    crds,
    unmatched: rows.length - crds.length,
    rules: ruleRows(guarded, guard, reach),
    exposed: exposedByGuard(guarded, exposed),
    warnings: present([
      guard.state === "absent" && "This cluster has no guard, so no policy has any effect here.",
      ...policy.problems,
      exposed.length > 0 && `${counted(exposed.length, "CRD")} with objects could be deleted with no approval.`,
      !policy.guardsVolumes && "Claims, volumes and namespaces are guarded only during an uninstall.",
      ...idle.map(({ pattern }) => `${pattern} matches no CRD on this cluster.`),
      ...[...types].map(([name, type]) => !type && `This cluster has no resource ${name}.`),
    ]),
  };
}
