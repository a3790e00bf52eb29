import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "@/lib/base/log";
import { policiesIn, recordsIn, recordsProblem } from "@/lib/cluster/gate-records";
import type { LiveSource } from "@/lib/cluster/live-source";
import { isSource, purgingObjects } from "@/lib/fleet/consequences";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { isHandWritten, isWanted } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS, CLUSTERS, FLEET_GROUP, FLEET_RESOURCES, OPTIONS_SECRET_TYPE } from "@/lib/fleet/types";
import { clearedAbove } from "@/lib/holds/lookups";
import { clearanceOf } from "@/lib/holds/phases";
import { HOLDS, holdName, isOpen } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import type { Target } from "@/lib/kube/object";
import { idOf, isTerminating, type KubeObject, type Secret, targetOf } from "@/lib/kube/object";
import { CRDS, NAMESPACES, SECRETS } from "@/lib/kube/resources";
import { described } from "@/lib/plan/object-outcomes";
import { termsIn } from "@/lib/policy/policies";
import { admit } from "../executor";
import { holdStoreOn } from "../hold-store";
import type { AdmissionRequest } from "../webhook/review";
import { beginsBurst } from "./burst";
import { workspaceOfObject } from "./change";
import { isTargetedNow } from "./fresh";
import { HoldQueue } from "./hold-queue";
import { mayFollowRefusal } from "./options-secret";
import { probeAnswer } from "./probe";
import { newDeletionHold, recordRefusal } from "./refusals";

/** The API server waits ten seconds for an answer. */
const PLAN_PATIENCE_MS = 7_000;
const PLAN_PAUSE_MS = 200;

const holding = (object: KubeObject, isDryRun: AdmissionRequest["dryRun"]) =>
  `Holdfast ${isDryRun ? "would hold" : "is holding"} the deletion of ${described(object)}. Approve or block it in Holdfast's dashboard.${object.kind === CLUSTERS.kind ? " You can also detach it there, and leave it running." : ""}`;

const keepingValues = (deployment: KubeObject) =>
  `Holdfast keeps the Helm values of ${described(deployment)} for as long as its deletion is undecided.`;

/** Answers DELETE requests. It never plans, and whatever it throws is a refusal too. */
export class DeletionAdmission {
  private readonly queue: HoldQueue;

  constructor(
    private readonly client: KubeClient,
    private readonly source: LiveSource,
    private readonly own: { user: string; log: Log },
  ) {
    this.queue = new HoldQueue(client, own.log);
  }

  get burst() {
    return this.queue.burst;
  }

  /** Resolves once every refusal has its hold. */
  finished() {
    return this.queue.drained();
  }

  /** The reason to refuse, or nothing to allow. */
  async refusal(request: AdmissionRequest): Promise<string | undefined> {
    if (request.resource.resource === HOLDS.plural) return probeAnswer(this.source, recordsProblem(this.source));
    const object = request.oldObject;
    if (request.operation !== "DELETE") return undefined;
    if (!object) throw new Error("the request does not say what would be deleted");
    // It is already going, and Kubernetes finishes a namespace with one more DELETE.
    if (isTerminating(object)) return undefined;
    const isBurst =
      this.queue.isBusy || (object.kind === BUNDLE_DEPLOYMENTS.kind && beginsBurst(this.source.fleet(), object));
    const atOnce = isBurst ? this.refusalFromMemory(request, object) : undefined;
    return atOnce ?? this.queue.awaiting(() => this.checkedRefusal(request, object));
  }

  /** In a burst. Memory may be behind, so it serves only to refuse: never the gate itself, which has just cleared that. */
  private refusalFromMemory(request: AdmissionRequest, object: Secret) {
    const { dryRun, userInfo } = request;
    if (dryRun || isAgentBundle(object.metadata.name)) return undefined;
    if (object.kind === SECRETS.kind) {
      const deployment = this.source.seen(BUNDLE_DEPLOYMENTS, idOf(object));
      const isHeld =
        deployment && (this.queue.has(deployment.metadata.uid) || this.seenHold(deployment)?.status.phase === "Held");
      return isHeld && object.type === OPTIONS_SECRET_TYPE ? keepingValues(deployment) : undefined;
    }
    if (object.kind !== BUNDLE_DEPLOYMENTS.kind) return undefined;
    const hold = this.seenHold(object);
    const mayBeCleared = hold && (clearanceOf(hold.status) || userInfo.username === this.own.user);
    if (mayBeCleared || this.isClearedAbove(object)) return undefined;
    if (isOpen(hold)) return holding(object, dryRun);
    // Only a stored hold tells another replica to keep the values of a deployment that is still targeted.
    const isTargeted = () => isWanted(this.source.fleet(), object);
    if (isTargeted()) return undefined;
    this.queue.add(targetOf(BUNDLE_DEPLOYMENTS, object), userInfo.username, isTargeted);
    return holding(object, dryRun);
  }

  private seenHold({ kind, metadata }: KubeObject) {
    return this.source.seen(HOLDS, holdName(kind, metadata.uid));
  }

  private isClearedAbove({ metadata: { uid = "" } }: KubeObject) {
    return Boolean(clearedAbove(recordsIn(this.source), uid, Date.now()));
  }

  private async checkedRefusal(request: AdmissionRequest, object: Secret) {
    if (object.kind === SECRETS.kind)
      return object.type === OPTIONS_SECRET_TYPE ? this.optionsSecretRefusal(object) : undefined;
    if (!(await this.isGated(object))) return undefined;
    const target = targetOf({ ...object, plural: request.resource.resource }, object);
    if (await this.isCleared(request, object, target)) return undefined;
    if (!request.dryRun) await recordRefusal(this.client, target, request.userInfo.username);
    if (this.isObserved(object)) return request.dryRun ? undefined : this.untilPlanned(request, object, target);
    return holding(object, request.dryRun);
  }

  /** A deployment need not wait here, since the gate deletes it once it is planned. */
  private isObserved(object: KubeObject) {
    const { observeOnly } = termsIn(policiesIn(this.source), workspaceOfObject(object));
    return observeOnly && object.kind !== BUNDLE_DEPLOYMENTS.kind;
  }

  /** What such a request would delete can be read only before it goes through. */
  private async untilPlanned(request: AdmissionRequest, object: KubeObject, target: Target) {
    for (const until = Date.now() + PLAN_PATIENCE_MS; Date.now() < until; await sleep(PLAN_PAUSE_MS)) {
      if (await this.isCleared(request, object, target)) return undefined;
      if ((await this.storedHold(object))?.status.approvers)
        return `Holdfast is holding the deletion of ${described(object)}, since all or part of it needs a decision. Approve or block it in Holdfast's dashboard.`;
    }
    return `Holdfast is still recording what the deletion of ${described(object)} would do. Ask again in a moment.`;
  }

  private async isGated(object: KubeObject): Promise<boolean> {
    const { name } = object.metadata;
    if (object.kind === BUNDLE_DEPLOYMENTS.kind) return !isAgentBundle(name);
    if (object.kind === CRDS.kind) return name.endsWith(`.${FLEET_GROUP}`);
    if (object.kind === NAMESPACES.kind) return this.holdsFleetObjects(name);
    if (!isSource(object)) return object.kind === CLUSTERS.kind;
    if (this.source.sync().state !== "live") throw new Error("it has not read Fleet's Bundles yet");
    if (purgingObjects(this.source.fleet(), object).length) return true;
    // A keep clears `deleteNamespace` long before it is done, and the releases inherit it only from a clearance.
    return isOpen(await this.storedHold(object));
  }

  private async holdsFleetObjects(namespace: string) {
    const firstPages = await Promise.all(
      FLEET_RESOURCES.map((type) =>
        this.client.pages(type, { namespace, metadataOnly: true }).next().catch(ignoring(404)),
      ),
    );
    return firstPages.some((page) => page?.value?.items.length);
  }

  private storedHold({ kind, metadata }: KubeObject) {
    return this.client.find(HOLDS, { name: holdName(kind, metadata.uid) });
  }

  private isCleared({ dryRun }: AdmissionRequest, object: KubeObject, target: Target) {
    const asked = { version: object.metadata.resourceVersion, isAllowed: this.isClearedAbove(object) };
    return admit(holdStoreOn(this.client), newDeletionHold(target), { of: "request", ...asked }, Boolean(dryRun));
  }

  /**
   * Fleet deletes this Secret even after its deployment's DELETE was refused, and never makes it again. That refusal may
   * have come while the gate was down, so the lack of a hold is not enough.
   */
  private async optionsSecretRefusal({ metadata }: KubeObject) {
    const deployment = await this.client.find(BUNDLE_DEPLOYMENTS, metadata);
    if (!deployment || isTerminating(deployment) || isAgentBundle(metadata.name)) return undefined;
    const hold = await this.storedHold(deployment);
    if (this.queue.has(deployment.metadata.uid) || isOpen(hold)) return keepingValues(deployment);
    const fleet = this.source.fleet();
    if (mayFollowRefusal(deployment, { hold, version: fleet.version }, Date.now()))
      return `Holdfast keeps the Helm values of ${described(deployment)}, which still uses them.`;
    const isWantedNow = isHandWritten(deployment) || (await isTargetedNow(this.client, fleet, deployment));
    return isWantedNow ? undefined : keepingValues(deployment);
  }
}
