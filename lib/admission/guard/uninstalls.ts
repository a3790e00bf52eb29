import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { causeOf, NO_FLEET, planHelmUninstall } from "@/lib/analysis/pending/attempt-plans";
import { readCluster } from "@/lib/cluster/downstream";
import { releaseIdOf, summarize } from "@/lib/helm/release";
import type { Subject } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import type { Secret } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import type { ClusterIndex } from "@/lib/plan/cluster-index";
import type { Plan } from "@/lib/plan/types";
import { keysIn } from "./approvals";
import { type RefusalReason, releaseKey } from "./at-risk";
import { atRiskInUninstall } from "./losses";
import { typesIn } from "./object-count";
import type { Policy } from "./policy";
import { uninstallOf } from "./releases";

/** The API server waits 30 s, and takes silence about most objects for consent. */
const PLAN_PATIENCE_MS = 20_000;
/** One plan serves all the deletions of one try. Helm writes the record anew at the next. */
const PLAN_LIFETIME_MS = 30_000;

type Planned = { index: ClusterIndex; plan: Plan } | { unread: string };

/** Plans uninstalls that have begun. */
export class Uninstalls {
  private readonly plans = new LRUCache<string, Promise<Planned>>({
    max: 8,
    ttl: PLAN_LIFETIME_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly client: KubeClient) {}

  async objection(record: Secret, policy: Policy): Promise<RefusalReason | undefined> {
    const subject = uninstallOf(record);
    const planned = await this.planned(record, subject);
    // A release that was deployed again after an approval is not the one that was shown.
    const release = { key: releaseKey(releaseIdOf(record)), createdAt: record.metadata.creationTimestamp };
    if ("unread" in planned)
      return {
        subject,
        items: [release],
        isDoubt: true,
        reason: `The guard cannot tell what it deletes: ${planned.unread}`,
      };
    const { index, plan } = planned;
    const atRisk = atRiskInUninstall({ index, policy, types: await typesIn(this.client, policy) }, plan);
    return atRisk && { ...atRisk, items: [release, ...atRisk.items], subject };
  }

  /** All that it deletes, whether or not the policy minds. */
  async deletedBy(record: Secret) {
    const planned = await this.planned(record, uninstallOf(record));
    return "unread" in planned ? [] : keysIn([planned.plan]);
  }

  /** Rejects when the cluster cannot be read. */
  async planOf(record: Secret) {
    const planned = await this.planned(record, uninstallOf(record));
    if ("unread" in planned) throw new Error(planned.unread);
    return { ...planned.plan, cause: { ...planned.plan.cause, text: `Helm uninstalled ${releaseIdOf(record)}` } };
  }

  private planned({ metadata }: Secret, subject: Subject) {
    const key = `${metadata.uid} ${metadata.resourceVersion}`;
    const late = { unread: `reading the cluster takes more than ${PLAN_PATIENCE_MS / 1000} s` };
    const planning =
      this.plans.get(key) ?? Promise.race([this.plan(subject), sleep(PLAN_PATIENCE_MS, late, { ref: false })]);
    if (!this.plans.has(key)) this.plans.set(key, planning);
    return planning;
  }

  private async plan(subject: Subject): Promise<Planned> {
    const index = await readCluster(this.client);
    if ("unread" in index) return index;
    const record = index.find(SECRETS, subject.target);
    const release = record ? summarize(record) : { problem: "its release record is gone" };
    if ("problem" in release) return { unread: release.problem };
    return { index, plan: planHelmUninstall({ fleet: NO_FLEET, cluster: "" }, release, index, causeOf(subject, "")) };
  }
}
