import { present } from "@/lib/base/collections";
import { hooksOf } from "@/lib/helm/hooks";
import { chartText, type Hook } from "@/lib/helm/release";
import { NOTHING_READ } from "@/lib/plan/plan";
import type { UpgradeFacts } from "@/lib/plan/types";
import { pairsOf } from "@/lib/plan/upgrade/pairs";
import type { UpgradePlan } from "@/lib/plan/upgrade/plan";
import { type PartVersions, partsOf } from "./parts";
import type { RenderedUpgrade } from "./render";

const objectsOf = (hooks: Hook[] | null | undefined) => present(hooksOf({ hooks }).map(({ object }) => object));

/** What an upgrade changes: the list that goes into its plan, and the sides that a page may ask for. */
export function factsOf(
  { upgrade, values, allSecrets, proposed }: RenderedUpgrade,
  { plan, pairs, checked, unseen }: UpgradePlan,
) {
  const { baseline, rendered, release } = upgrade;
  const { record } = baseline;
  const hooks = pairsOf(
    objectsOf(record?.hooks),
    { ...rendered, objects: objectsOf(rendered.hooks), uncertain: [] },
    { index: NOTHING_READ, namespace: release.namespace },
  );
  const after = { values, defaults: rendered.chart.values ?? {} };
  const before = { values: record?.config ?? {}, defaults: record ? (record.chart.values ?? {}) : after.defaults };
  const { objects, ...listed } = partsOf(plan, { object: pairs, hook: hooks }, { before, after });
  const [fromChart, toChart] = [record && chartText(record.chart), chartText(rendered.chart)];
  const unrecorded = upgrade.reported ? "As the agent reports it" : "Not installed";
  const recorded = `Revision ${record?.version}${upgrade.unread ? ", rendered again" : ""}`;
  const labels = { before: record ? recorded : unrecorded, after: "New version" };
  const facts: Omit<UpgradeFacts, "key" | "warnings"> = { fromChart, toChart, ...listed, checked, unseen };
  const sides: PartVersions = { labels, allSecrets, proposed, objects, values: { before, after } };
  return { facts, sides };
}
