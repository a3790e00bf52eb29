import { counted, present } from "@/lib/collections";
import { fits, isNamedBy, listingOf, type Rule, rulesFor } from "@/lib/guard/policy";
import { releaseOwning } from "@/lib/guard/releases";
import { type Scene, whyPolicyRefuses, whyRefusing } from "@/lib/guard/scene";
import { NAMES_SHOWN } from "@/lib/guard/stake";
import { addressText, idOf, type KubeObject, resourceName } from "@/lib/kube/object";
import { CRDS, type Crd } from "@/lib/kube/resources";
import { CRD_STATES, type CrdRow, type PolicyPreview, type RulePreview, type WebhookHealth } from "./guard-views";

const examplesOf = (objects: KubeObject[]) => objects.slice(0, NAMES_SHOWN).map(idOf);

type Ruling = Pick<CrdRow, "state" | "why">;

function rulingOn(scene: Scene, crd: Crd, objects: number | undefined): Ruling {
  const { policy } = scene;
  const listing = listingOf(policy, crd.metadata.name);
  if (listing.as === "own") return { state: "allowed", why: "The guard never blocks its own removal" };
  const why = policy.problems[0] ?? whyPolicyRefuses(scene, crd);
  if (why) return { state: "protected", why };
  if (listing.as === "allowed")
    return { state: "allowed", why: `GuardPolicy ${listing.policy} allows it, by ${listing.pattern}` };
  if (objects === undefined) return { state: "unknown", why: "Its objects could not be counted" };
  return objects ? { state: "protected", why: "It has objects" } : { state: "empty", why: "It has no objects" };
}

function withGuard(ruling: Ruling, { state, detail }: WebhookHealth, objects: number | undefined): Ruling {
  if (state === "up") return ruling;
  if (state === "down") return { state: "protected", why: "The guard is down, so no CRD can be deleted" };
  if (objects === 0) return { state: "empty", why: "It has no objects" };
  return state === "absent"
    ? { state: "unguarded", why: "This cluster has no guard" }
    : { state: "unknown", why: detail ?? "" };
}

function crdRow(scene: Scene, crd: Crd, guard: WebhookHealth): CrdRow {
  const { index, policy } = scene;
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
    ...withGuard(rulingOn(scene, crd, objects), guard, objects),
    isMatched: "pattern" in listingOf(policy, name) || rulesFor(policy, resourceName(CRDS), crd.metadata).length > 0,
  };
}

export const crdRows = (scene: Scene, guard: WebhookHealth) =>
  scene.index
    .all(CRDS)
    .map((crd) => crdRow(scene, crd, guard))
    .sort((a, b) => CRD_STATES.indexOf(a.state) - CRD_STATES.indexOf(b.state) || a.id.localeCompare(b.id));

function rulePreview(scene: Scene, rule: Rule, at: number): RulePreview {
  const type = scene.types.get(rule.refuse);
  const named = (type ? scene.index.all(type) : []).filter(({ metadata }) => isNamedBy(rule, metadata));
  const why = whyRefusing(scene, rule);
  return {
    id: String(at),
    refuse: present([rule.refuse, rule.named]).join(" named "),
    matches: named.length,
    examples: examplesOf(named),
    isRefusing: Boolean(why),
    why: why ?? `There are no ${rule.whileAny.join(" or ")} now`,
  };
}

/** As it would be with a guard that answers. */
export function previewOf(scene: Scene): PolicyPreview {
  const { policy, types } = scene;
  const rows = crdRows(scene, { state: "up" });
  const crds = rows.filter(({ isMatched }) => isMatched);
  const idle = [...policy.allowCrds, ...policy.refuseCrds].filter(
    ({ pattern }) => !rows.some(({ id }) => fits(pattern, id)),
  );
  const exposed = crds.filter(({ state, objects }) => state === "allowed" && objects !== 0);
  return {
    crds,
    unmatched: rows.length - crds.length,
    rules: policy.rules.map((rule, at) => rulePreview(scene, rule, at)),
    warnings: present([
      ...policy.problems,
      exposed.length > 0 && `${counted(exposed.length, "CRD")} with objects could be deleted with no approval.`,
      !policy.guardsVolumes && "Claims, volumes and namespaces are guarded only during an uninstall.",
      ...idle.map(({ pattern }) => `${pattern} matches no CRD on this cluster.`),
      ...[...types].map(([name, type]) => !type && `This cluster has no resource ${name}.`),
    ]),
  };
}
