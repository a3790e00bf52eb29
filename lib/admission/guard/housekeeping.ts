import type { Log } from "@/lib/base/log";
import { isBlocked } from "@/lib/holds/decisions";
import { APPROVALS, POLICIES } from "@/lib/holds/guard-records";
import { ATTEMPTS, isOpen } from "@/lib/holds/records";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { type KubeObject, type Resource, resourceName } from "@/lib/kube/object";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import { RunningTasks } from "../running-tasks";
import { Scheduler, takingBackPasses } from "../scheduler";
import { isLive } from "./approvals";
import { attemptHoldStore } from "./effects";
import { followingAttempts } from "./follow";
import { RULES_NAME, rulesConfiguration } from "./manifests";
import { policyOf } from "./policy";

const TICK_MS = 2_000;
/** The guard's chores. No answer of the webhook depends on the copies that they work from. */
export class GuardHousekeeping {
  private readonly attempts;
  private readonly approvals;
  private readonly policies;
  private readonly registration;
  private readonly rules;
  private readonly timer = setInterval(() => this.run(), TICK_MS);
  private readonly tasks: RunningTasks;
  private readonly scheduler: Scheduler;
  private applied?: string;

  constructor(
    private readonly client: KubeClient,
    log: Log,
  ) {
    const mirror = <T extends KubeObject>(type: Resource<T>, fieldSelector?: string) =>
      new Mirror(client, type, {
        fieldSelector,
        keep: (object) => object,
        onChange: () => this.scheduler.ask(),
        whileAbsentMs: TICK_MS,
      });
    this.attempts = mirror(ATTEMPTS);
    this.approvals = mirror(APPROVALS);
    this.policies = mirror(POLICIES);
    this.registration = mirror(VALIDATING_WEBHOOKS, `metadata.name=${GUARD_NAME}`);
    this.rules = mirror(VALIDATING_WEBHOOKS, `metadata.name=${RULES_NAME}`);
    this.tasks = new RunningTasks(log);
    const store = attemptHoldStore(client);
    const attempts = () => this.attempts.values();
    this.scheduler = new Scheduler(store, this.tasks, [
      followingAttempts(client, attempts),
      takingBackPasses(store, attempts, log),
    ]);
  }

  async stop() {
    clearInterval(this.timer);
    for (const mirror of [this.attempts, this.approvals, this.policies, this.registration, this.rules]) mirror.stop();
    await this.scheduler.stop();
    await this.tasks.finished();
  }

  private run() {
    this.scheduler.ask();
    this.tasks.once("following the policy's rules", () => this.followRules());
    this.tasks.once("dropping approvals that have expired", () => this.dropExpired());
  }

  private async followRules() {
    const [main] = this.registration.values();
    if (!main || !this.policies.synced || !this.attempts.synced) return;
    // A block outlasts the rule that refused its request.
    const ruled = this.attempts
      .values()
      .filter((attempt) => isOpen(attempt) && !attempt.spec.release && isBlocked(attempt.status));
    const wanted = rulesConfiguration(
      main,
      policyOf(this.policies.values()),
      ruled.map(({ spec }) => resourceName(spec.target)),
    );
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
}
