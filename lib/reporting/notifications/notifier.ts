import { Counter, Gauge } from "prom-client";
import { nowText } from "@/lib/base/time";
import { recordsProblem } from "@/lib/cluster/gate-records";
import { ignoring, retryingConflicts } from "@/lib/kube/errors";
import { Mirror } from "@/lib/kube/watch";
import type { ReportingContext } from "../audit/context";
import { type OpenHold, openHolds } from "../audit/open-holds";
import { deliveryFor, isDue, retryAfterMs, type Topic, topicOf, waitingCauses } from "./causes";
import { type EndingMessage, endingMessage, newestWarning, pointsEndingSoon, RECOVERY_PATH } from "./ending-points";
import { headlineHolds, type Message, messageOf, slackMessage } from "./message";
import { ANSWER_WITHIN_MS, post } from "./post";
import { type Delivery, NOTIFICATIONS, type Notification, notificationName, type ReceiverName } from "./records";

const UNTIL_INSTALLED_MS = 1_000;
/** After this, another gate takes it that the one which began a try has died. */
const CLAIM_MS = 6 * ANSWER_WITHIN_MS;

export interface Notifying {
  /** With no slash at its end. */
  dashboardUrl?: string;
  webhookUrl?: string;
  slackUrl?: string;
}

interface Receiver {
  name: ReceiverName;
  url: string;
  bodyOf: (message: Message | EndingMessage) => object;
}

interface Shared extends ReportingContext {
  dashboardUrl: string;
  tries: Counter;
  unsent: Gauge;
}

interface News extends Topic {
  messageWith(id: string): Promise<Message | EndingMessage>;
}

const inMs = (ms: number) => new Date(Date.now() + ms).toISOString();

/** Tells one receiver of each cause that waits, and of recovery points that are about to end. Every write is conditional, so of two gates only one makes a try. */
class Notifier {
  private readonly stored: Mirror<Notification>;
  /** What has been sent, and not yet noted as sent. */
  private readonly unnoted = new Map<string, string>();
  private trying?: Promise<unknown>;

  constructor(
    private readonly context: Shared,
    private readonly receiver: Receiver,
  ) {
    const options = { keep: (record: Notification) => record, onChange() {}, whileAbsentMs: UNTIL_INSTALLED_MS };
    this.stored = new Mirror(context.client, NOTIFICATIONS, options);
    for (const result of ["sent", "failed"]) context.tries.inc({ receiver: receiver.name, result }, 0);
  }

  async run() {
    const { source, signal, unsent } = this.context;
    if (this.stored.failure) throw new Error(this.stored.failure.message);
    if (!this.stored.synced || source.sync().state !== "live" || recordsProblem(source)) return;
    await this.noteSent();
    const causes = this.waiting();
    unsent.set({ receiver: this.receiver.name }, causes.filter((one) => !this.deliveryOf(one).wanted.sentAt).length);
    for (const news of [...causes, ...this.ending()]) if (!signal.aborted) await this.tell(news);
  }

  async close() {
    this.stored.stop();
    await this.trying?.catch(() => {});
  }

  private waiting(): News[] {
    const { source, guards, dashboardUrl } = this.context;
    return waitingCauses(openHolds(source, guards.attempts()), Date.now()).map((waiting) => ({
      ...topicOf(waiting),
      messageWith: async (id) => {
        const plans = await Promise.all(headlineHolds(waiting).map((hold) => this.plansOf(hold)));
        return messageOf(waiting, plans.flat(), id, dashboardUrl);
      },
    }));
  }

  private ending(): News[] {
    const { points, dashboardUrl } = this.context;
    const ending = pointsEndingSoon(points.all(), Date.now());
    if (!ending.length) return [];
    const since = newestWarning(ending);
    return [
      { path: RECOVERY_PATH, since, covers: since, messageWith: async (id) => endingMessage(ending, id, dashboardUrl) },
    ];
  }

  private deliveryOf(topic: Topic) {
    const name = notificationName(this.receiver.name, topic.path);
    const stored = this.stored.items.get(name);
    const write = (spec: Delivery) => {
      const { client } = this.context;
      const { apiVersion, kind } = NOTIFICATIONS;
      const writing = stored
        ? client.update(NOTIFICATIONS, { ...stored, spec })
        : client.create(NOTIFICATIONS, { apiVersion, kind, metadata: { name }, spec });
      return writing.catch(ignoring(409));
    };
    return { stored: stored?.spec, wanted: deliveryFor(this.receiver.name, topic, stored?.spec), write };
  }

  private async tell(news: News) {
    const { signal } = this.context;
    const { stored, wanted, write } = this.deliveryOf(news);
    if (!isDue(wanted, Date.now())) return wanted === stored || write(wanted);
    const message = await news.messageWith(wanted.id);
    if (signal.aborted) return;
    this.trying = write({ ...wanted, tries: wanted.tries + 1, nextTryAt: inMs(CLAIM_MS) }).then(
      (claimed) => claimed && this.send(claimed, message),
    );
    return this.trying;
  }

  private plansOf({ record }: OpenHold) {
    const { plans } = this.context;
    if ("attempt" in record) return plans.ofAttempt(record.attempt);
    return plans.ofHold(record.hold.metadata.name, record.hold.status.plans?.fingerprint);
  }

  private async send({ metadata, spec }: Notification, message: Message | EndingMessage) {
    const { log, tries } = this.context;
    const { name: receiver, url, bodyOf } = this.receiver;
    const failure = await post(url, spec.id, bodyOf(message));
    const result = failure ? "failed" : "sent";
    const fields = { notification: { receiver, id: spec.id, path: spec.path, result } };
    tries.inc({ receiver, result });
    if (!failure) {
      log(`Notified ${receiver} of ${spec.path}: ${message.headline}`, fields);
      this.unnoted.set(metadata.name, spec.id);
      return this.noteSent();
    }
    log(`Could not notify ${receiver} of ${spec.path}, and will try again: ${failure.text}`, fields);
    const nextTryAt = inMs(retryAfterMs(spec.tries, failure.retryAfterMs));
    return this.amend(metadata.name, spec.id, { failure: failure.text, nextTryAt });
  }

  private async noteSent() {
    for (const [name, id] of this.unnoted) {
      await this.amend(name, id, { sentAt: nowText(), failure: undefined });
      this.unnoted.delete(name);
    }
  }

  private amend(name: string, id: string, changes: Partial<Delivery>) {
    const { client } = this.context;
    return retryingConflicts(async () => {
      const record = await client.find(NOTIFICATIONS, { name });
      if (record?.spec.id === id)
        await client.update(NOTIFICATIONS, { ...record, spec: { ...record.spec, ...changes } });
    });
  }
}

/** One for each receiver, so that one which is down does not delay the other. */
export function notifiersOf(context: ReportingContext, { dashboardUrl = "", webhookUrl, slackUrl }: Notifying) {
  const { registers } = context;
  const tries = new Counter({
    name: "holdfast_notifications_total",
    help: "Tries to send a notification",
    labelNames: ["receiver", "result"],
    registers,
  });
  const unsent = new Gauge({
    name: "holdfast_notifications_unsent",
    help: "Causes that wait for a person, and of which the receiver has not been told",
    labelNames: ["receiver"],
    registers,
  });
  const receivers: Receiver[] = [
    { name: "webhook", url: webhookUrl ?? "", bodyOf: (message) => message },
    { name: "slack", url: slackUrl ?? "", bodyOf: slackMessage },
  ];
  return receivers
    .filter(({ url }) => url)
    .map((receiver) => new Notifier({ ...context, dashboardUrl, tries, unsent }, receiver));
}
