import { groupBy, present } from "@/lib/base/collections";
import { comparisonOf } from "@/lib/drift/comparison";
import type { Located } from "@/lib/drift/types";
import { compareData, drift, located } from "@/lib/drift/values/data";
import { hooksInRunOrder, type ReleaseHook } from "@/lib/helm/hooks";
import type { ReleaseRecord } from "@/lib/helm/release";
import { Masker } from "@/lib/masking/masker";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import type { ReleaseHooks } from "@/lib/server/views/releases";

type Row = ReleaseHooks["hooks"][number];
type Hooks = Map<string, ReleaseHook>;

/** A chart may use one name for several hooks, with different events. */
function keyed(records: ReleaseRecord[]): Hooks[] {
  const lists = records.map((record) =>
    hooksInRunOrder(record).map((hook) => ({
      hook,
      address: `${hook.kind}/${hook.namespace ?? record.namespace}/${hook.name}`,
    })),
  );
  const shared = new Set(
    lists.flatMap((list) =>
      [...groupBy(list, ({ address }) => address)].filter(([, { length }]) => length > 1).map(([address]) => address),
    ),
  );
  return lists.map((list) => {
    const hooks: Hooks = new Map();
    for (const { hook, address } of list) {
      let key = shared.has(address) ? `${address}/${hook.events.join(",")}` : address;
      while (hooks.has(key)) key += "+";
      hooks.set(key, hook);
    }
    return hooks;
  });
}

function differencesOf(before: ReleaseHook | undefined, after: ReleaseHook | undefined): Located[] {
  const pair = { path: "", left: before?.object, right: after?.object };
  if (present([before, after]).some(({ object }) => !object))
    return [located(pair, { verdict: "unknown", reason: "The hook's manifest cannot be read." })];
  return before && after ? compareData(pair) : [located(pair, drift("Only one of the revisions has this hook."))];
}

function changeOf(
  before: ReleaseHook | undefined,
  after: ReleaseHook | undefined,
  differences: Located[],
): Row["change"] {
  if (!before) return "added";
  if (!after) return "removed";
  return differences.length ? "changed" : "unchanged";
}

/** The hooks of `record` in the order in which they run, and then those that only `earlier` has. */
export function hookRows(
  record: ReleaseRecord,
  earlier: ReleaseRecord | undefined,
  releaseSecrets: ReleaseSecrets,
): Row[] {
  const from = earlier ?? record;
  const [old, current] = keyed([from, record]) as [Hooks, Hooks];
  const masker = new Masker([releaseSecrets]);
  const labels = { leftLabel: `Revision ${from.version}`, rightLabel: `Revision ${record.version}` };
  const removed = [...old].filter(([key]) => !current.has(key));
  return [...current, ...removed].map(([key, { object: _, ...summary }]): Row => {
    const [before, after] = [old.get(key), current.get(key)];
    const differences = differencesOf(before, after);
    const [left, right] = masker.objects(before?.object, after?.object);
    return {
      ...summary,
      key,
      change: earlier ? changeOf(before, after, differences) : "unchanged",
      comparison: comparisonOf({ left, right, ...labels }, differences, { noise: true }),
    };
  });
}
