import pLimit from "p-limit";
import type { PendingItem } from "@/lib/analysis/pending/items";
import { packed } from "@/lib/base/collections";
import { titlesOf } from "@/lib/holds/lookups";
import { type DecidedItem, PLAN_SETS, planSet } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { digest, fingerprint } from "@/lib/plan/coverage";
import { clustersIn, worstRisk } from "@/lib/plan/impact";
import { SHOWN } from "@/lib/reporting/audit/records";
import { episodeOf } from "../item-view";
import { deletionIdOf } from "../page-id";

const PARALLEL_WRITES = 8;
/** With more, the Decision would be too large to store. The plans have their causes too. */
const MOST_CAUSES = 250;
/** In characters of JSON. The gate reads a whole pack for each of its items. */
const LARGEST_PACK = 100_000;

async function storePack(client: KubeClient, pack: PendingItem[], withCauses: boolean): Promise<DecidedItem[]> {
  const all = pack.flatMap(({ plans }) => plans);
  const name = SHOWN + digest(all);
  const set = planSet({ name }, fingerprint(all), all);
  if (set) await client.create(PLAN_SETS, set).catch(ignoring(409));
  let end = 0;
  return pack.map((item) => {
    const { id, plans, scope } = item;
    end += plans.length;
    return {
      id,
      episode: episodeOf(item),
      titles: titlesOf(scope?.target, plans),
      clusters: clustersIn(plans),
      fingerprint: fingerprint(plans),
      risk: worstRisk(plans),
      cause: withCauses ? item.cause : undefined,
      page: deletionIdOf(item),
      ahead: item.ahead,
      planSet: set ? name : "",
      span: pack.length > 1 ? [end - plans.length, end] : undefined,
    };
  });
}

/** Stores the plans as they were shown. Items share PlanSets, since thousands of writes would outlast a page's patience. */
export async function storeShownPlans(client: KubeClient, items: PendingItem[]) {
  const packs = packed(items, ({ plans }) => JSON.stringify(plans).length, LARGEST_PACK);
  const limit = pLimit(PARALLEL_WRITES);
  return (await Promise.all(packs.map((pack) => limit(storePack, client, pack, items.length <= MOST_CAUSES)))).flat();
}
