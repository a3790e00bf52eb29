import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { causeOf } from "@/lib/analysis/pending/attempt-plans";
import { readCluster } from "@/lib/cluster/downstream";
import { releaseIdOf } from "@/lib/helm/release";
import { APPROVALS } from "@/lib/holds/guard-records";
import { ageOf } from "@/lib/holds/phases";
import type { Subject } from "@/lib/holds/records";
import { canBeRestored, pointName, RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { isA, isTerminating, type KubeObject, type Secret, targetOf } from "@/lib/kube/object";
import { CLAIMS, CRDS, NAMESPACES, VOLUMES } from "@/lib/kube/resources";
import { planRemoval } from "@/lib/plan/removal";
import { pointsMarking } from "@/lib/plan/retained-volumes";
import type { Plan } from "@/lib/plan/types";
import { hasObjectsToSave } from "@/lib/plan/undo";
import { makePoint, orderFor } from "../recovery/make";
import { uncoveredBy } from "./approvals";
import { type ObjectAtRisk, objectAtRisk, type RefusalReason, releaseKey } from "./at-risk";
import type { Policy } from "./policy";
import { newestRecord, releaseOwning, uninstallOf } from "./releases";
import type { Uninstalls } from "./uninstalls";

/** The API server waits 30 s, and takes silence about most objects for consent. */
const ANSWERS_WITHIN_MS = 25_000;
/** A gate whose policy needs no approval makes its point, and gives the guard no pass that would say so. */
const GATE_GOES_ON_WITHIN_MS = 10 * 60_000;
const REMEMBERED_MS = 30_000;

interface Deletion {
  subject: Subject;
  covered: ObjectAtRisk;
  plan(): Promise<Plan | undefined>;
  /** Whether it gets a point when no pass asks for one. */
  isSavedUnasked(): Promise<boolean>;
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
    const deletions = uninstalls.length ? uninstalls.map((record) => this.ofUninstall(record)) : this.ofObject(deleted);
    for (const deletion of deletions) {
      const late = sleep(askedAt + ANSWERS_WITHIN_MS - Date.now(), "It takes too long", { ref: false });
      const why = await Promise.race([this.whyNotSaved(deletion, policy), late]);
      if (why) return { subject: deletion.subject, items: [], reason: `No recovery point could be made. ${why}` };
    }
    return undefined;
  }

  private ofUninstall(record: Secret): Deletion {
    const release = releaseIdOf(record);
    const isSavedByGate = async () =>
      ((await this.client.list(RECOVERY_POINTS).catch(ignoring(404))) ?? []).some(
        (point) =>
          canBeRestored(point) &&
          point.spec.release === release &&
          point.status.events.length === 1 &&
          (point.metadata.creationTimestamp ?? "") >= (record.metadata.creationTimestamp ?? "") &&
          ageOf(point.metadata.creationTimestamp ?? "", Date.now()) < GATE_GOES_ON_WITHIN_MS,
      );
    return {
      subject: uninstallOf(record),
      covered: { key: releaseKey(release), createdAt: record.metadata.creationTimestamp },
      plan: () => this.uninstalls.planOf(record),
      isSavedUnasked: async () => !(await isSavedByGate()),
    };
  }

  private ofObject(object: KubeObject | undefined): Deletion[] {
    const type = object && [CLAIMS, CRDS, NAMESPACES].find((candidate) => isA(object, candidate));
    if (!object || !type) return [];
    const { client } = this;
    const subject = { target: targetOf(type, object) };
    const release = releaseOwning(object);
    async function plan() {
      // The point of its namespace or of its upgrade may have it already.
      const name = object && isA(object, CLAIMS) && object.spec?.volumeName;
      const volume = name ? await client.find(VOLUMES, { name }) : undefined;
      if (!object || isTerminating(object) || (volume && pointsMarking(volume).length)) return undefined;
      const reading = await readCluster(client);
      if ("unread" in reading) throw new Error(reading.unread);
      const cause = {
        ...causeOf(subject),
        text: release ? `An upgrade of ${release.name} deleted it` : "It was deleted",
      };
      return planRemoval({ cluster: "", target: object, cause }, reading);
    }
    const isDroppedByHelm = async () =>
      Boolean(release && (await newestRecord(client, release))?.metadata.labels?.status?.startsWith("pending-"));
    return [{ subject, covered: objectAtRisk(object), plan, isSavedUnasked: isDroppedByHelm }];
  }

  private async whyNotSaved(deletion: Deletion, policy: Policy) {
    const { client } = this;
    const stored = (await client.list(APPROVALS).catch(ignoring(404))) ?? [];
    const passes = stored.filter((approval) => !uncoveredBy([approval], Date.now())([deletion.covered]).length);
    const [pass] = passes.sort((a, b) =>
      (b.metadata.creationTimestamp ?? "").localeCompare(a.metadata.creationTimestamp ?? ""),
    );
    const days = pass?.spec.recoveryDays ?? policy.recoveryDays;
    if (!days) return undefined;
    const name = pointName(deletion.subject.target.uid, pass?.metadata.name);
    const save = async () => {
      const plan = pass || (await deletion.isSavedUnasked()) ? await deletion.plan() : undefined;
      if (!plan || !hasObjectsToSave(plan)) return undefined;
      const { by, reason = "The guard let the deletion through" } = pass?.spec ?? {};
      const progress = await makePoint(client, orderFor(plan, { name, days, by, reason }));
      if (progress.is === "whole") return undefined;
      return "text" in progress ? progress.text : `Its recovery point, ${name}, has ended`;
    };
    const outcome = this.outcomes.get(name) ?? save();
    if (!this.outcomes.has(name)) this.outcomes.set(name, outcome);
    return outcome;
  }
}
