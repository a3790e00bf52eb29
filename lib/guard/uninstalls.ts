import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { groupBy } from "@/lib/collections";
import { deleteEventsOf, parseManifest } from "@/lib/helm/manifest";
import { decodeRecord, RELEASE_SELECTOR, releaseIdOf, summarize } from "@/lib/helm/release";
import type { KubeClient } from "@/lib/kube/client";
import { type Address, type KubeObject, type Secret, targetOf } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import type { ClusterIndex } from "@/lib/plan/cluster-index";
import type { Plan } from "@/lib/plan/types";
import { readCluster } from "@/lib/store/downstream";
import { stakeOfUninstall } from "./losses";
import { causeOf, NO_FLEET, planHelmUninstall } from "./plans";
import type { Policy } from "./policy";
import type { Subject } from "./records";
import { type Objection, releaseKey } from "./stake";

/** The API server waits 30 s, and takes silence about most objects for consent. */
const PLAN_PATIENCE_MS = 20_000;
/** One plan serves all the deletions of one try. Helm writes the record anew at the next. */
const PLAN_LIFETIME_MS = 30_000;
const UNINSTALLING = "uninstalling";

export const RELEASE_NAME = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE = "meta.helm.sh/release-namespace";
const LABEL_VALUE = /^[\w.-]{1,63}$/;

/** A Deployment and a DaemonSet copy their annotations to their revisions. Tidying those away is everyday work. */
export function releaseOwning({ metadata }: KubeObject): Required<Address> | undefined {
  if (metadata.ownerReferences?.some(({ kind }) => kind === "Deployment" || kind === "DaemonSet")) return undefined;
  const { [RELEASE_NAME]: name = "", [RELEASE_NAMESPACE]: namespace = "" } = metadata.annotations ?? {};
  return LABEL_VALUE.test(name) && LABEL_VALUE.test(namespace) ? { namespace, name } : undefined;
}

const revisionOf = ({ metadata }: Secret) => Number(metadata.labels?.version);

/** The metadata of the release's newest record, if that says that it is being uninstalled. */
export async function uninstallingRecord(client: KubeClient, { namespace, name }: Address) {
  const labelSelector = `${RELEASE_SELECTOR},name=${name}`;
  const records = await client.list(SECRETS, { namespace, labelSelector, metadataOnly: true });
  const [newest] = records.sort((a, b) => revisionOf(b) - revisionOf(a));
  return newest?.metadata.labels?.status === UNINSTALLING ? newest : undefined;
}

function hasDeleteHook(secret: Secret, { kind, metadata }: KubeObject) {
  return decodeRecord(secret).hooks?.some((hook) => {
    const stored = parseManifest(hook.manifest).objects[0]?.metadata;
    return (
      deleteEventsOf(hook).length > 0 &&
      hook.kind === kind &&
      (!hook.name || hook.name === metadata.name) &&
      (stored?.namespace || secret.metadata.namespace) === metadata.namespace
    );
  });
}

/** A hook does not name its release, so it is looked for among those that are being uninstalled. */
export async function recordWithHook(client: KubeClient, hook: KubeObject) {
  const secrets = await client.list(SECRETS, { labelSelector: `${RELEASE_SELECTOR},status=${UNINSTALLING}` });
  for (const history of groupBy(secrets, releaseIdOf).values()) {
    if (!history.some((secret) => !("problem" in summarize(secret)) && hasDeleteHook(secret, hook))) continue;
    const { namespace, labels } = history[0].metadata;
    const record = await uninstallingRecord(client, { namespace, name: labels?.name ?? "" });
    if (record) return record;
  }
  return undefined;
}

export const uninstallOf = (record: Secret): Subject => ({
  target: targetOf(SECRETS, record),
  release: record.metadata.labels?.name ?? record.metadata.name,
});

type Planned = { index: ClusterIndex; plan: Plan } | { unread: string };

/** Plans uninstalls that have begun. */
export class Uninstalls {
  private readonly plans = new LRUCache<string, Promise<Planned>>({
    max: 8,
    ttl: PLAN_LIFETIME_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly client: KubeClient) {}

  async objection(record: Secret, policy: Policy): Promise<Objection | undefined> {
    const subject = uninstallOf(record);
    const planned = await this.planned(record, subject);
    if ("plan" in planned) {
      const stake = stakeOfUninstall(planned.index, policy, planned.plan);
      return stake && { ...stake, subject };
    }
    const items = [{ key: releaseKey(releaseIdOf(record)) }];
    return { subject, items, isDoubt: true, reason: `The guard cannot tell what it deletes: ${planned.unread}` };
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
