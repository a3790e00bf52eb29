import { actionOn, causeOf, pageIdOf } from "@/lib/analysis/pending/attempt-plans";
import { present } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { Log } from "@/lib/base/log";
import { contextFlags } from "@/lib/base/shell";
import { decisionOn, isBlocked } from "@/lib/holds/decisions";
import { APPROVALS, type Attempt, attemptName, OWN_RESOURCES, POLICIES } from "@/lib/holds/guard-records";
import { ATTEMPTS } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { groupOf, isTerminating, type KubeObject, resourceName, type Secret, targetOf } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { admit } from "../executor";
import { holdStoreOn } from "../hold-store";
import { identityOf, PROBE_LABEL, readyAnswer, unreadyAnswer } from "../webhook/probe";
import type { AdmissionRequest } from "../webhook/review";
import { attemptNameOf, isLive, passesIdOf, stillCounts, uncoveredBy } from "./approvals";
import { objectAtRisk, type RefusalReason } from "./at-risk";
import { attemptsAbout, attemptsWithin, recordAttempt, volumesLostWith } from "./attempts";
import { atRiskWithObject } from "./in-use";
import { GuardPoints } from "./points";
import { OWN_CRDS, type Policy, policyOf } from "./policy";
import { BegunUninstalls } from "./releases";
import { Uninstalls } from "./uninstalls";

/** With the CRD of policies gone, the defaults hold. */
export const readPolicies = async (client: KubeClient) => (await client.list(POLICIES).catch(ignoring(404))) ?? [];

const isOwn = ({ kind, apiVersion, metadata }: KubeObject) =>
  kind === "CustomResourceDefinition"
    ? OWN_CRDS.includes(metadata.name)
    : OWN_RESOURCES.some((type) => type.kind === kind && groupOf(type.apiVersion) === groupOf(apiVersion));

interface RequestFacts {
  /** The records of the uninstalls that a request may be part of. */
  uninstalls: Secret[];
  policy: Policy;
  attempts: Attempt[];
}

/** Answers the API server. It reads all that it needs at each request, so that it never acts on a stale copy. */
export class GuardAdmission {
  private readonly begun: BegunUninstalls;
  private readonly uninstalls: Uninstalls;
  private readonly points: GuardPoints;

  constructor(
    private readonly client: KubeClient,
    private readonly dashboardUrl: string,
    private readonly log: Log,
  ) {
    this.begun = new BegunUninstalls(client);
    this.uninstalls = new Uninstalls(client);
    this.points = new GuardPoints(client, this.uninstalls);
  }

  /**
   * The reason to refuse, or nothing to allow. `isLenient` is for the hooks that fail open: such a request passes when
   * the guard cannot even find out whether it has anything to check, as it does when the guard is down.
   */
  async refusal(request: AdmissionRequest, isLenient: boolean): Promise<string | undefined> {
    const askedAt = Date.now();
    const isCreated = request.operation !== "DELETE";
    const object = (isCreated ? request.object : request.oldObject) as KubeObject | null;
    if (!object) throw new Error("the request does not say what it is about");
    if (isCreated && object.metadata.labels?.[PROBE_LABEL] && isOwn(object)) return this.readiness();
    // What is terminating is already going, and Kubernetes finishes it with one more DELETE.
    if (isTerminating(object) || (isOwn(object) && object.kind !== POLICIES.kind)) return undefined;

    const facts = await this.factsFor(object, isCreated, isLenient);
    if (!facts) return undefined;
    for await (const objection of this.objections(request, object, facts)) {
      const refusal = objection && (await this.unlessApproved(objection, request, object));
      if (refusal) return refusal;
    }
    return this.unlessUnsavedOrBlocked(request, object, { ...facts, askedAt });
  }

  /** For a request that no policy objects to, or that is approved. */
  private async unlessUnsavedOrBlocked(
    request: AdmissionRequest,
    object: KubeObject,
    facts: RequestFacts & { askedAt: number },
  ) {
    const { uninstalls, policy, askedAt } = facts;
    const uninstalled = await Promise.all(uninstalls.map((record) => this.uninstalls.deletedBy(record)));
    const deleted =
      request.operation === "DELETE" ? [object, ...(await volumesLostWith(this.client, object, facts.attempts))] : [];
    const keys = new Set([...uninstalled.flat(), ...deleted.map((one) => objectAtRisk(one).key)]);
    const attempts = attemptsWithin(facts.attempts, { deleted: deleted[0], uninstalls, keys });
    const willPass = !request.dryRun && !attempts.some(({ status }) => isBlocked(status));
    const unsaved = willPass && (await this.points.objection({ deleted: deleted[0], uninstalls, policy }, askedAt));
    return unsaved ? this.refuse(unsaved, request, []) : this.unlessBlocked(attempts, request, object);
  }

  /** A block wins over every policy and approval. Each other attempt that this settles is told, so that none can follow. */
  private async unlessBlocked(attempts: Attempt[], { dryRun, userInfo }: AdmissionRequest, { metadata }: KubeObject) {
    const { client } = this;
    const blockOn = ({ status }: Attempt) => {
      const decided = decisionOn(status, []);
      return decided?.verdict === "block" ? decided : undefined;
    };
    for (const attempt of attempts.toSorted((a, b) => Number(!blockOn(a)) - Number(!blockOn(b)))) {
      const { spec } = attempt;
      const version = spec.target.uid === metadata.uid && !spec.release ? metadata.resourceVersion : undefined;
      if (await admit(holdStoreOn(client), attempt, { of: "request", isAllowed: true, version }, Boolean(dryRun)))
        continue;
      if (!dryRun) await recordAttempt(client, spec, { by: userInfo.username }).catch(() => {});
      const by = blockOn(attempt)?.by;
      const why = by ? `${by} has blocked that` : "It has just been blocked, or its approval has ended";
      return `Holdfast's guard ${dryRun ? "would refuse" : "refuses"} to ${actionOn(spec)}. ${why}.`;
    }
    return undefined;
  }

  private async factsFor(
    object: KubeObject,
    isCreated: boolean,
    isLenient: boolean,
  ): Promise<RequestFacts | undefined> {
    let uninstalls: Secret[] = [];
    try {
      uninstalls = await this.begun.behind(object, isCreated);
      const [policies, attempts] = await Promise.all([
        readPolicies(this.client),
        attemptsAbout(this.client, object, uninstalls),
      ]);
      return { uninstalls, policy: policyOf(policies), attempts };
    } catch (error) {
      if (!isLenient || uninstalls.length) throw error;
      return void this.log(`Let a request pass unchecked: ${messageOf(error)}`);
    }
  }

  private async *objections(
    { operation, resource }: AdmissionRequest,
    object: KubeObject,
    { uninstalls, policy }: RequestFacts,
  ) {
    for (const record of uninstalls) yield this.uninstalls.objection(record, policy);
    if (operation === "DELETE") yield this.objectionTo(object, resource.resource, policy);
  }

  private async objectionTo(object: KubeObject, plural: string, policy: Policy): Promise<RefusalReason | undefined> {
    const type = { apiVersion: object.apiVersion, kind: object.kind, plural };
    const atRisk = await atRiskWithObject(this.client, policy, resourceName(type), object).catch((error) => ({
      reason: `The guard cannot tell whether it is in use: ${messageOf(error)}`,
      items: [],
      isDoubt: true,
    }));
    return (
      atRisk && {
        ...atRisk,
        items: [objectAtRisk(object), ...atRisk.items],
        subject: { target: targetOf(type, object) },
      }
    );
  }

  private async unlessApproved(objection: RefusalReason, request: AdmissionRequest, { metadata }: KubeObject) {
    const { client } = this;
    const [stored = [], namespace] = await Promise.all([
      client.list(APPROVALS).catch(ignoring(404)),
      metadata.namespace && client.find(NAMESPACES, { name: metadata.namespace }),
    ]);
    // The namespace was let go, which cannot be undone. A refusal would only leave it terminating for ever.
    if (namespace && isTerminating(namespace)) return undefined;
    const now = Date.now();
    const names = present(stored.map(attemptNameOf));
    const owners = present(await Promise.all(names.map((name) => client.find(ATTEMPTS, { name }))));
    const approvals = stored.filter((approval) => isLive(approval, now) && stillCounts(approval, owners, now));
    const uncovered = uncoveredBy(approvals, now, objection.isDoubt);
    if (!uncovered(objection.items).length && !uncovered((await objection.more?.()) ?? []).length) return undefined;
    return this.refuse(objection, request, approvals.map(passesIdOf));
  }

  /** `despite` are the passes that were there, and were not enough. */
  private async refuse({ subject, reason, isDoubt }: RefusalReason, request: AdmissionRequest, despite: string[]) {
    const refusal = `Holdfast's guard ${request.dryRun ? "would refuse" : "refuses"} to ${actionOn(subject)}. ${reason}.`;
    if (request.dryRun) return refusal;
    const requestedBy = request.userInfo.username;
    this.log(`${refusal} Asked by ${requestedBy}.`);
    return recordAttempt(this.client, subject, { by: requestedBy, reason, isDoubt, despite }).then(
      () =>
        `${refusal} Approve it at ${this.dashboardUrl}/deletions/${pageIdOf(causeOf(subject, reason), true)} or with: holdfast guard approve ${attemptName(subject)} ${contextFlags("THIS_CLUSTER")}`,
      (error) => `${refusal} The attempt could not be recorded: ${messageOf(error)}`,
    );
  }

  private async readiness() {
    try {
      const asked = [ATTEMPTS, APPROVALS, POLICIES].map((type) => this.client.pages(type, { limit: 1 }).next());
      const [identity] = await Promise.all([identityOf(this.client), ...asked]);
      return readyAnswer("guard", identity);
    } catch (error) {
      return unreadyAnswer("guard", messageOf(error));
    }
  }
}
