import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { causeOf } from "@/lib/analysis/pending/attempt-plans";
import { messageOf } from "@/lib/base/errors";
import { readCluster } from "@/lib/cluster/downstream";
import { isKeptAtUpgrade } from "@/lib/helm/manifest";
import { releaseIdOf } from "@/lib/helm/release";
import { APPROVALS } from "@/lib/holds/guard-records";
import type { Subject } from "@/lib/holds/records";
import { type GatesPoint, isSavedAlready, pointName, RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { addressText, isA, type KubeObject, type Resource, type Secret, targetOf } from "@/lib/kube/object";
import { CLAIMS, CRDS, DEPLOYMENTS, NAMESPACES, SECRETS, STATEFUL_SETS } from "@/lib/kube/resources";
import { refOf } from "@/lib/plan/object-outcomes";
import { planRemoval } from "@/lib/plan/removal";
import type { Plan } from "@/lib/plan/types";
import { makePoint, orderFor } from "../recovery/make";
import { uncoveredBy } from "./approvals";
import { type ObjectAtRisk, objectAtRisk, type RefusalReason, releaseKey } from "./at-risk";
import type { Policy } from "./policy";
import { releaseOwning, uninstallOf, upgradeUnderWay } from "./releases";
import type { Uninstalls } from "./uninstalls";

/** The API server waits 30 s, and takes silence about most objects for consent. */
const ANSWERS_WITHIN_MS = 25_000;
const REMEMBERED_MS = 30_000;

const WITH_DATA: Resource[] = [CLAIMS, CRDS, NAMESPACES];
/** An upgrade deletes a password before the claim or the workload that it belongs to, so the first of these makes the point. */
const WITH_DATA_IN_UPGRADE: Resource[] = [...WITH_DATA, SECRETS, STATEFUL_SETS];
const MAY_NEED_PASSWORD = [...WITH_DATA, STATEFUL_SETS, DEPLOYMENTS].map(({ kind }) => kind);

interface Deletion {
  subject: Subject;
  covered: ObjectAtRisk;
  /** Requests with the same one share a point. */
  uid?: string;
  /** Whether it gets a point when no pass asks for one. */
  isSavedUnasked: boolean;
  gatesPoint?: GatesPoint;
  plan(): Promise<Plan | undefined>;
}

/** Makes the recovery points that no gate or approver has made, before the request that needs one is let through. */
export class GuardPoints {
  /** Helm deletes a release's objects side by side, and each request waits for the one point. */
  private readonly outcomes = new LRUCache<string, Promise<string | undefined>>({ max: 100, ttl: REMEMBERED_MS });

  constructor(
    private readonly client: KubeClient,
    private readonly uninstalls: Uninstalls,
  ) {}

  /** Why the request must be refused, if its point cannot be made. `askedAt` is when it came. */
  async objection(
    { deleted, uninstalls, policy }: { deleted?: KubeObject; uninstalls: Secret[]; policy: Policy },
    askedAt: number,
  ): Promise<RefusalReason | undefined> {
    const deletions = uninstalls.length ? uninstalls.map((it) => this.ofUninstall(it)) : await this.ofObject(deleted);
    for (const deletion of deletions) {
      const late = sleep(askedAt + ANSWERS_WITHIN_MS - Date.now(), "It takes too long", { ref: false });
      const why = await Promise.race([this.whyNotSaved(deletion, policy), late]);
      if (why) return { subject: deletion.subject, items: [], reason: `No recovery point could be made. ${why}` };
    }
    return undefined;
  }

  private ofUninstall(record: Secret): Deletion {
    const release = releaseIdOf(record);
    const { uid, creationTimestamp } = record.metadata;
    return {
      subject: uninstallOf(record),
      covered: { key: releaseKey(release), createdAt: creationTimestamp },
      uid,
      isSavedUnasked: true,
      gatesPoint: { release, since: creationTimestamp },
      plan: () => this.uninstalls.planOf(record),
    };
  }

  private async ofObject(object: KubeObject | undefined): Promise<Deletion[]> {
    const type = object && WITH_DATA_IN_UPGRADE.find((candidate) => isA(object, candidate));
    if (!object || !type) return [];
    const subject = { target: targetOf(type, object) };
    const release = releaseOwning(object);
    const upgrade = release && (await upgradeUnderWay(this.client, release));
    const isDropped = upgrade?.drops(object);
    // A chart that names a Secret after its contents drops one in each upgrade.
    const dropsData = isDropped && upgrade?.droppedKinds.some((kind) => MAY_NEED_PASSWORD.includes(kind));
    if (!dropsData && !WITH_DATA.includes(type)) return [];
    const plan = async () => {
      // The point of a namespace has each of its claims, and a reading for each would take too long.
      const claim = !isDropped &&
        isA(object, CLAIMS) && { ...refOf(object), storage: { volume: object.spec?.volumeName } };
      if (claim && isSavedAlready([claim], await this.stored(), undefined, Date.now())) return undefined;
      const reading = await readCluster(this.client);
      if ("unread" in reading) throw new Error(reading.unread);
      const text = upgrade ? `An upgrade of ${release.name} deleted it` : "It was deleted";
      const objects = isDropped ? reading.objects.filter((live) => upgrade?.drops(live) && !isKeptAtUpgrade(live)) : [];
      return planRemoval({ cluster: "", target: object, objects, cause: { ...causeOf(subject), text } }, reading);
    };
    const { uid } = (isDropped && upgrade ? upgrade.record : object).metadata;
    const gatesPoint = upgrade && { release: addressText(release), since: upgrade.deployedAt };
    return [{ subject, covered: objectAtRisk(object), uid, isSavedUnasked: Boolean(upgrade), gatesPoint, plan }];
  }

  private async stored() {
    return (await this.client.list(RECOVERY_POINTS).catch(ignoring(404))) ?? [];
  }

  private async whyNotSaved(deletion: Deletion, policy: Policy) {
    const { client } = this;
    const stored = (await client.list(APPROVALS).catch(ignoring(404))) ?? [];
    const passes = stored.filter((approval) => !uncoveredBy([approval], Date.now())([deletion.covered]).length);
    const [pass] = passes.sort((a, b) =>
      (b.metadata.creationTimestamp ?? "").localeCompare(a.metadata.creationTimestamp ?? ""),
    );
    const days = pass?.spec.recoveryDays ?? policy.recoveryDays;
    if (!days || !(pass || deletion.isSavedUnasked)) return undefined;
    const name = pointName(deletion.uid, pass?.metadata.name);
    const save = async () => {
      const plan = await deletion.plan();
      const toSave = plan?.objects.filter(({ isSaved }) => isSaved) ?? [];
      if (!plan || !toSave.length || isSavedAlready(toSave, await this.stored(), deletion.gatesPoint, Date.now()))
        return undefined;
      const { by, reason = "The guard let the deletion through" } = pass?.spec ?? {};
      const progress = await makePoint(client, orderFor(plan, { name, days, by, reason }));
      if (progress.is === "whole") return undefined;
      return "text" in progress ? progress.text : `Its recovery point, ${name}, has ended`;
    };
    const outcome = this.outcomes.get(name) ?? save().catch(messageOf);
    if (!this.outcomes.has(name)) this.outcomes.set(name, outcome);
    return outcome;
  }
}
