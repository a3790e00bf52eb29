import { present } from "@/lib/base/collections";
import { refKey } from "@/lib/kube/object-keys";
import { worstRisk } from "./impact";
import { isGone } from "./object-outcomes";
import type { ObjectRef, Plan, PlannedObject, UpgradeWarning, WarningCode } from "./types";
import { isWorkloadKind } from "./workloads";

/** An upgrade leaves its release in place, so its headline gives the reason for its risk. */

/** A failure that is only possible is a doubt, and has no warning. */
const FAILURES: WarningCode[] = [
  "immutable-field",
  "stored-version",
  "unserved-api",
  "chart-refuses",
  "dry-run-fails",
  "field-conflict",
  "agent-crashes",
];

/** The most telling first. */
const HARMS: [WarningCode, (hurt: string) => string][] = [
  ["data-version", (hurt) => `leave ${hurt} unable to use its data`],
  ["data-moved", (hurt) => `cut ${hurt} off from its data`],
  ["claim-replaced", (hurt) => `cut ${hurt} off from its data`],
  ["secret-changed", (hurt) => `change a secret that ${hurt} depends on`],
  ["rights-lost", (hurt) => `take rights from ${hurt}`],
  ["broken-reference", (hurt) => `break ${hurt}`],
  ["pods-fail", (hurt) => `stop the pods of ${hurt} from working`],
  ["traffic-blocked", (hurt) => `block traffic of ${hurt}`],
  ["custom-resource", (hurt) => `break ${hurt}`],
];

const named = ({ kind, name }: ObjectRef) => `${kind} ${name}`;

/** A warning has no risk of its own. The outcomes of what it names tell harm from doubt. */
function victimsOf({ objects }: Plan, { object, hurts }: UpgradeWarning): PlannedObject[] {
  const keys = new Set((hurts ?? present([object])).map(refKey));
  return objects.filter((planned) => keys.has(refKey(planned)));
}

const failureIn = (plans: Plan[]) =>
  plans.some(({ upgrade }) => upgrade?.warnings.some(({ code }) => FAILURES.includes(code))) ? "will fail" : undefined;

function warnedHarmIn(plans: Plan[], gone: PlannedObject[]) {
  for (const [code, harmTo] of HARMS) {
    const warned = plans.flatMap((plan) =>
      (plan.upgrade?.warnings ?? []).filter((warning) => warning.code === code).map((warning) => ({ plan, warning })),
    );
    for (const { plan, warning } of warned) {
      const hurt = victimsOf(plan, warning).find(({ outcome }) => outcome === "broken");
      const lost = gone.find((object) => warning.object && refKey(object) === refKey(warning.object));
      if (hurt) return `will ${present([lost && `delete ${named(lost)}`, harmTo(named(hurt))]).join(" and ")}`;
    }
  }
  return undefined;
}

/** With no warning to go by: a workload that goes, then what a broken object has lost, then a way in. */
function lossIn(objects: PlannedObject[], gone: PlannedObject[]) {
  const broken = objects.filter(({ outcome }) => outcome === "broken");
  const needed = new Set(present(broken.map(({ because }) => because && refKey(because))));
  const lost = gone.find(isWorkloadKind) ?? gone.find((object) => needed.has(refKey(object)));
  if (!lost && broken[0]) return `will break ${named(broken[0])}`;
  const lead = lost ?? gone.find(({ kind }) => /Service$|Ingress|Route|Gateway|Proxy|Volume/.test(kind)) ?? gone[0];
  return lead ? `will delete ${named(lead)}` : "will break it";
}

/** What follows "This upgrade of shop", for its plans of one risk. */
export function upgradeVerdict(plans: Plan[]): string {
  const risk = worstRisk(plans);
  if (risk === "routine") return "is routine";
  if (risk === "unknown") return failureIn(plans) ?? "cannot be shown to be safe";
  const objects = plans.flatMap((plan) => plan.objects);
  const gone = objects.filter(({ outcome }) => isGone(outcome));
  const destroyed = gone.filter(({ outcome }) => outcome === "destroyed");
  const data = destroyed.find(({ kind }) => kind === "PersistentVolumeClaim") ?? destroyed[0];
  if (data) return `will delete ${named(data)}`;
  return failureIn(plans) ?? warnedHarmIn(plans, gone) ?? lossIn(objects, gone);
}
