import type { KubeClient } from "@/lib/kube/client";
import { ignoring, messageOf } from "@/lib/kube/errors";
import { isGoing, type KubeObject, type Resource } from "@/lib/kube/object";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import type { Log } from "@/lib/telemetry/log";
import { isLive } from "./approvals";
import { changeAttempt, withEvent } from "./attempts";
import { GUARD_NAME, RULES_NAME, rulesConfiguration } from "./manifests";
import { policyOf } from "./policy";
import { APPROVALS, ATTEMPTS, type Attempt, type AttemptEvent, isHeld, POLICIES } from "./records";
import { uninstallingRecord } from "./releases";

const TICK_MS = 2_000;
const UNASKED_BLOCK_ENDS_MS = 3600_000;

async function endingOf(client: KubeClient, { spec, status }: Attempt): Promise<Omit<AttemptEvent, "at"> | undefined> {
  const { target, release } = spec;
  const live = await client.find(target, target);
  if (isGoing(target, live) || (release && live?.metadata.labels?.status === "uninstalled"))
    return { kind: "deleted", text: status.decision?.verdict === "approve" ? "Deleted, as approved" : "It is gone" };
  if (release) {
    const record = await uninstallingRecord(client, { namespace: target.namespace, name: release });
    return record?.metadata.uid === target.uid ? undefined : { kind: "withdrawn", text: "The release was restored" };
  }
  const askedAt = Math.max(Date.parse(status.askedAt), Date.parse(status.decision?.at ?? ""));
  return status.decision?.verdict === "block" && Date.now() - askedAt > UNASKED_BLOCK_ENDS_MS
    ? { kind: "withdrawn", text: "It was blocked, and nobody has asked again" }
    : undefined;
}

/** The guard's chores. No answer of the webhook depends on the copies that they work from. */
export class Housekeeping {
  private readonly attempts;
  private readonly approvals;
  private readonly policies;
  private readonly registration;
  private readonly rules;
  private readonly timer = setInterval(() => this.run(), TICK_MS);
  private running?: Promise<unknown>;
  private applied?: string;
  private failure?: string;

  constructor(
    private readonly client: KubeClient,
    private readonly log: Log,
  ) {
    const mirror = <T extends KubeObject>(type: Resource<T>, fieldSelector?: string) =>
      new Mirror(client, type, { fieldSelector, keep: (object) => object, onChange() {}, whileAbsentMs: TICK_MS });
    this.attempts = mirror(ATTEMPTS);
    this.approvals = mirror(APPROVALS);
    this.policies = mirror(POLICIES);
    this.registration = mirror(VALIDATING_WEBHOOKS, `metadata.name=${GUARD_NAME}`);
    this.rules = mirror(VALIDATING_WEBHOOKS, `metadata.name=${RULES_NAME}`);
  }

  async stop() {
    clearInterval(this.timer);
    for (const mirror of [this.attempts, this.approvals, this.policies, this.registration, this.rules]) mirror.stop();
    await this.running;
  }

  private run() {
    const held = this.attempts.values().filter(isHeld);
    this.running ??= Promise.allSettled([
      this.followRules(),
      this.dropExpired(),
      ...held.map((it) => this.end(it)),
    ]).then((results) => {
      const failed = results.find((result) => result.status === "rejected");
      const failure = failed && messageOf(failed.reason);
      if (failure && failure !== this.failure) this.log(failure);
      this.failure = failure;
      this.running = undefined;
    });
  }

  private async followRules() {
    const [main] = this.registration.values();
    if (!main || !this.policies.synced) return;
    const wanted = rulesConfiguration(main, policyOf(this.policies.values()));
    const [live] = this.rules.values();
    if (!wanted.webhooks?.length)
      return live && this.client.delete(VALIDATING_WEBHOOKS, live.metadata).catch(ignoring(404));
    const stateOf = (stored: KubeObject) => JSON.stringify([wanted, stored.metadata.resourceVersion]);
    if (!live || stateOf(live) !== this.applied)
      this.applied = stateOf(await this.client.apply(VALIDATING_WEBHOOKS, wanted));
  }

  private async dropExpired() {
    for (const { metadata } of this.approvals.values().filter((approval) => !isLive(approval, Date.now())))
      await this.client.delete(APPROVALS, metadata).catch(ignoring(404));
  }

  private async end(attempt: Attempt) {
    const ending = await endingOf(this.client, attempt);
    if (ending) await changeAttempt(this.client, attempt, (status) => withEvent({ ...status, phase: "Ended" }, ending));
  }
}
