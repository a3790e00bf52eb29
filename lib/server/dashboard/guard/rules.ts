import { NAMES_SHOWN } from "@/lib/admission/guard/at-risk";
import { type GuardedCluster, whyRefusing } from "@/lib/admission/guard/guarded-cluster";
import { RULES_NAME } from "@/lib/admission/guard/manifests";
import { partsOf } from "@/lib/admission/guard/object-count";
import { type GuardRule, isNamedBy, OWN_CRDS, type Policy } from "@/lib/admission/guard/policy";
import { releaseOwning } from "@/lib/admission/guard/releases";
import { present, unique } from "@/lib/base/collections";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import { idOf, isA, type KubeObject, resourceName } from "@/lib/kube/object";
import { CLAIMS, CRDS, NAMESPACES } from "@/lib/kube/resources";
import { isBoundClaim } from "@/lib/plan/storage";
import type { RulePreview, WebhookHealth } from "@/lib/server/views/guard";

/** Whether a guard's rule refuses anything. That also depends on which deletions the API server sends to the guard. */

export interface Registration extends KubeObject {
  webhooks?: {
    name: string;
    rules?: { apiGroups?: string[]; resources?: string[] }[];
    namespaceSelector?: { matchExpressions?: { operator: string; values?: string[] }[] };
  }[];
}

export interface RuleMatches {
  /** The namespaces that rules do not apply in. */
  exempt: string[];
  /** The resources that a stored rule names, and the guard has not yet registered for. */
  unregistered: string[];
}

const SYSTEM = "kube-system";

export const examplesOf = (objects: KubeObject[]) => objects.slice(0, NAMES_SHOWN).map(idOf);

export function reachOf(stored: Policy, registrations: Registration[]): RuleMatches {
  const hooksOf = (name: string) => registrations.find(({ metadata }) => metadata.name === name)?.webhooks ?? [];
  const sent = hooksOf(RULES_NAME).flatMap(({ rules = [] }) => rules);
  const isSent = (name: string) => {
    const { group, plural } = partsOf(name);
    return sent.some(({ apiGroups, resources }) => apiGroups?.includes(group) && resources?.includes(plural));
  };
  const exempt = hooksOf(GUARD_NAME)
    .flatMap(({ namespaceSelector }) => namespaceSelector?.matchExpressions ?? [])
    .flatMap(({ operator, values = [] }) => (operator === "NotIn" ? values : []));
  const named = stored.rules.map(({ refuse }) => refuse);
  return {
    exempt: unique([SYSTEM, ...exempt]),
    unregistered: unique(named).filter((name) => ![resourceName(CRDS), ...OWN_CRDS].includes(name) && !isSent(name)),
  };
}

function isReached({ exempt }: RuleMatches, object: KubeObject) {
  const { name, namespace } = object.metadata;
  if (isA(object, CRDS)) return !OWN_CRDS.includes(name);
  if (namespace === SYSTEM) return Boolean(releaseOwning(object)) || (isA(object, CLAIMS) && isBoundClaim(object));
  return !exempt.includes(isA(object, NAMESPACES) ? name : (namespace ?? ""));
}

/** Why nothing that is added to the cluster's present resources could make the rule refuse. */
function whyNever({ index, types }: GuardedCluster, { refuse, named, whileAny }: GuardRule) {
  const type = types.get(refuse);
  if (!type) return `This cluster has no resource ${refuse}`;
  if (OWN_CRDS.includes(refuse)) return "The guard never blocks its own removal";
  if (whileAny.length && !whileAny.some((name) => types.get(name)))
    return `This cluster has no resource ${whileAny.join(" or ")}`;
  const [sample] = index.all(type);
  if (!sample || !named || named.startsWith("/") || named.includes("/") === Boolean(sample.metadata.namespace)) return;
  return sample.metadata.namespace
    ? `A ${type.kind} is named as NAMESPACE/NAME`
    : `A ${type.kind} has no namespace, so give only its name`;
}

type Verdict = Pick<RulePreview, "state" | "why">;

function verdictOn(guarded: GuardedCluster, rule: GuardRule, reach: RuleMatches, named: KubeObject[]): Verdict {
  const never = whyNever(guarded, rule);
  if (never) return { state: "never", why: never };
  const gapIn = (names: string[]) =>
    guarded.index.inventory.gaps.find((gap) => names.some((name) => gap.includes(name)));
  const idle = (names: string[], why: string): Verdict => {
    const gap = gapIn(names);
    return gap ? { state: "unknown", why: gap } : { state: "idle", why };
  };
  if (!named.length) return idle([rule.refuse], "It matches no object now");
  const missed = named.filter((object) => !isReached(reach, object));
  const outside = `does not apply rules to ${examplesOf(missed).join(", ")}${missed.length > NAMES_SHOWN ? ", …" : ""}`;
  if (missed.length === named.length) return { state: "never", why: `The guard ${outside}` };
  const why = whyRefusing(guarded, rule);
  if (!why) return idle(rule.whileAny, `There are no ${rule.whileAny.join(" or ")} now`);
  return { state: "refusing", why: missed.length ? `${why}, but the guard ${outside}` : why };
}

function withGuard(verdict: Verdict, { state, detail }: WebhookHealth, isRegistered: boolean): Verdict {
  if (verdict.state !== "refusing") return verdict;
  if (state === "absent") return { state: "unenforced", why: "This cluster has no guard" };
  if (state === "unknown") return { state: "unknown", why: detail ?? "" };
  return isRegistered ? verdict : { state: "unenforced", why: "The guard has not registered this rule yet" };
}

export const ruleRows = (guarded: GuardedCluster, guard: WebhookHealth, reach: RuleMatches) =>
  guarded.policy.rules.map((rule, at): RulePreview => {
    const type = guarded.types.get(rule.refuse);
    const named = (type ? guarded.index.all(type) : []).filter(({ metadata }) => isNamedBy(rule, metadata));
    const verdict = withGuard(verdictOn(guarded, rule, reach, named), guard, !reach.unregistered.includes(rule.refuse));
    return {
      id: String(at),
      refuse: present([rule.refuse, rule.named]).join(" named "),
      matches: named.length,
      examples: examplesOf(named),
      isRefusing: verdict.state === "refusing",
      ...verdict,
    };
  });
