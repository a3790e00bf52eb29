import { Counter, Gauge } from "prom-client";
import { nowText } from "@/lib/base/time";
import { recordsIn, recordsProblem } from "@/lib/cluster/gate-records";
import { DRIFT_NOTICES, type DriftNotice } from "@/lib/drift/notices";
import { timeOf } from "@/lib/holds/phases";
import { ignoring, retryingConflicts } from "@/lib/kube/errors";
import { Mirror } from "@/lib/kube/watch";
import { digest } from "@/lib/plan/coverage";
import type { ReportingContext } from "../audit/context";
import { type OpenHold, openHolds, pathOf } from "../audit/open-holds";
import {
  deliveryFor,
  hasStayed,
  isDue,
  joined,
  pagesSince,
  retryAfterMs,
  type Topic,
  topicOf,
  waitingCauses,
  waitOf,
} from "./causes";
import { DRIFT_PATH, driftMessage, isDriftDue, newsSince, stillNews, untoldAmong } from "./drift-message";
import { endingMessage, newestWarning, pointsEndingSoon, RECOVERY_PATH } from "./ending-points";
import { type AnyMessage, headlineHolds, messageOf, slackMessage } from "./message";
import { outcomeMessage } from "./outcome-message";
import { NEWS_FOR_MS, outcomesIn, untold } from "./outcomes";
import { ANSWER_WITHIN_MS, isRejection, post } from "./post";
import {
  type Delivery,
  NOTIFICATIONS,
  type Notification,
  notificationName,
  outcomeName,
  type ReceiverName,
  startName,
} from "./records";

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
  bodyOf: (message: AnyMessage) => object;
}

interface Shared extends ReportingContext {
  dashboardUrl: string;
  tries: Counter;
  unsent: Gauge;
}

interface News extends Topic {
  messageWith(id: string): Promise<AnyMessage>;
}

const inMs = (ms: number) => new Date(Date.now() + ms).toISOString();

/**
 * Tells one receiver of each cause that waits, of what becomes of holds, of new drift, and of recovery points that are
 * about to end. Every write is conditional, so of two gates only one makes a try.
 */
class Notifier {
  private readonly stored: Mirror<Notification>;
  private readonly notices: Mirror<DriftNotice>;
  /** What has been sent, and not yet noted as sent. */
  private readonly unnoted = new Map<string, string>();
  private pages?: Map<string, number>;
  private trying?: Promise<unknown>;

  constructor(
    private readonly context: Shared,
    private readonly receiver: Receiver,
  ) {
    const options = { onChange() {}, whileAbsentMs: UNTIL_INSTALLED_MS };
    this.stored = new Mirror(context.client, NOTIFICATIONS, { ...options, keep: (record) => record });
    this.notices = new Mirror(context.client, DRIFT_NOTICES, { ...options, keep: (record) => record });
    for (const result of ["sent", "failed"]) context.tries.inc({ receiver: receiver.name, result }, 0);
  }

  async run() {
    const { source, guards, signal, unsent } = this.context;
    if (this.stored.failure) throw new Error(this.stored.failure.message);
    if (!this.stored.synced || source.sync().state !== "live" || recordsProblem(source)) return;
    await this.noteSent();
    const open = openHolds(source, guards.attempts());
    await this.noteOutcomes(open);
    await this.noteDrift();
    const [causes, outcomes] = [this.waiting(open), this.unsentOutcomes()];
    const untoldCauses = causes.filter((one) => !this.deliveryOf(one).wanted.sentAt);
    unsent.set({ receiver: this.receiver.name }, untoldCauses.length + outcomes.length);
    await this.tellOutcomes(outcomes);
    for (const news of [...causes, ...this.ending()]) if (!signal.aborted) await this.tell(news);
    if (this.notices.failure) throw new Error(this.notices.failure.message);
  }

  async close() {
    this.stored.stop();
    this.notices.stop();
    await this.trying?.catch(() => {});
  }

  private deliveries() {
    return this.stored.values().filter(({ spec }) => spec.receiver === this.receiver.name);
  }

  /** Stores each message that has become due. From then on it is sent from its record, whatever becomes of the holds. */
  private async noteOutcomes(open: OpenHold[]) {
    const { source, guards, dashboardUrl, signal } = this.context;
    const { name: receiver } = this.receiver;
    const now = Date.now();
    const start = this.stored.items.get(startName(receiver))?.spec.covers;
    if (!start) {
      const spec = { receiver, path: "", id: "", covers: timeOf(now), tries: 0, nextTryAt: timeOf(now) };
      return this.write(startName(receiver), undefined, spec);
    }
    const outcomes = outcomesIn({
      fleet: source.fleet(),
      records: recordsIn(source),
      attempts: guards.attempts(),
      told: this.deliveries().map(({ spec }) => spec),
      openPaths: new Set(open.flatMap(({ about, cause }) => (cause ? pathOf(about, cause) : []))),
      from: timeOf(Math.max(Date.parse(start), now - NEWS_FOR_MS)),
    });
    for (const [key, all] of outcomes) {
      const name = outcomeName(receiver, all[0].event, key);
      const last = this.stored.items.get(name);
      const news = untold(all, last?.spec, now);
      if (!news || signal.aborted) continue;
      const [{ path, at }] = news;
      const id = digest([key, at]);
      const message = outcomeMessage(news, id, dashboardUrl);
      await this.write(name, last, {
        receiver,
        path,
        id,
        covers: timeOf(now),
        tries: 0,
        nextTryAt: timeOf(now),
        message,
      });
    }
  }

  /** All news of drift goes through one record, so two gates cannot put the same news into different messages. */
  private async noteDrift() {
    const { name: receiver } = this.receiver;
    const now = Date.now();
    const start = this.stored.items.get(startName(receiver))?.spec.covers;
    const name = notificationName(receiver, DRIFT_PATH);
    const stored = this.stored.items.get(name);
    const last = stored?.spec;
    const isOnItsWay = last?.message && !isRejection(last.failure) && now - Date.parse(last.covers) < NEWS_FOR_MS;
    if (!start || isOnItsWay || this.notices.failure || this.context.signal.aborted) return;
    const notices = this.notices.values();
    const untold = untoldAmong(newsSince(notices, timeOf(Math.max(Date.parse(start), now - NEWS_FOR_MS))), last);
    if (!isDriftDue(untold, last, now)) return;
    const message = driftMessage(untold, this.context.dashboardUrl);
    const told = [...stillNews(last?.told, notices), ...untold.map(({ news }) => news.id)];
    const times = { covers: timeOf(now), nextTryAt: timeOf(now) };
    await this.write(name, stored, { receiver, path: DRIFT_PATH, id: message.id, tries: 0, ...times, message, told });
  }

  /** Oldest first, so that a receiver which was down learns of a block before the approval that lifted it. */
  private unsentOutcomes() {
    const isNews = ({ covers }: Delivery) => Date.now() - Date.parse(covers) < NEWS_FOR_MS;
    return this.deliveries()
      .flatMap((record) => (record.spec.message && isNews(record.spec) ? { record, message: record.spec.message } : []))
      .sort((a, b) => a.message.at.localeCompare(b.message.at));
  }

  /** None overtakes one that is waiting for its next try, unless the receiver is up and will not have that one. */
  private async tellOutcomes(outcomes: { record: Notification; message: AnyMessage }[]) {
    for (const { record, message } of outcomes) {
      const { metadata, spec } = record;
      if (this.context.signal.aborted) return;
      const isSent = isDue(spec, Date.now()) && (await this.claimAndSend(metadata.name, record, spec, message));
      if (!isSent && !isRejection(spec.failure)) return;
    }
  }

  private waiting(open: OpenHold[]): News[] {
    const { dashboardUrl } = this.context;
    const now = Date.now();
    const pages = pagesSince(open, this.pages, now);
    this.pages = pages;
    const causes = waitingCauses(open, now).filter((waiting) => hasStayed(waiting, pages, now));
    return causes.map((waiting) => ({
      ...topicOf(waiting),
      wait: waitOf(waiting),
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

  /** Gives nothing when another gate has written it since `stored`. */
  private write(name: string, stored: Notification | undefined, spec: Delivery) {
    const { client } = this.context;
    const { apiVersion, kind } = NOTIFICATIONS;
    const writing = stored
      ? client.update(NOTIFICATIONS, { ...stored, spec })
      : client.create(NOTIFICATIONS, { apiVersion, kind, metadata: { name }, spec });
    return writing.catch(ignoring(409));
  }

  private deliveryOf(topic: Topic) {
    const name = notificationName(this.receiver.name, topic.path);
    const stored = this.stored.items.get(name);
    return { name, stored, wanted: deliveryFor(this.receiver.name, topic, stored?.spec) };
  }

  private async tell(news: News) {
    const { name, stored, wanted } = this.deliveryOf(news);
    if (!isDue(wanted, Date.now())) return wanted === stored?.spec || this.write(name, stored, wanted);
    const message = await news.messageWith(wanted.id);
    if (!this.context.signal.aborted) await this.claimAndSend(name, stored, { ...wanted, telling: news.wait }, message);
  }

  private claimAndSend(name: string, stored: Notification | undefined, wanted: Delivery, message: AnyMessage) {
    this.trying = this.write(name, stored, { ...wanted, tries: wanted.tries + 1, nextTryAt: inMs(CLAIM_MS) }).then(
      (claimed) => claimed && this.send(claimed, message),
    );
    return this.trying;
  }

  private plansOf({ record }: OpenHold) {
    const { plans } = this.context;
    if ("attempt" in record) return plans.ofAttempt(record.attempt);
    return plans.ofHold(record.hold.metadata.name, record.hold.status.plans?.fingerprint);
  }

  /** Says whether the receiver accepted it. */
  private async send({ metadata, spec }: Notification, message: AnyMessage) {
    const { log, tries } = this.context;
    const { name: receiver, url, bodyOf } = this.receiver;
    const failure = await post(url, spec.id, bodyOf(message));
    const result = failure ? "failed" : "sent";
    const fields = { notification: { receiver, id: spec.id, path: spec.path, result } };
    tries.inc({ receiver, result });
    if (!failure) {
      log(`Notified ${receiver} of ${spec.path}: ${message.headline}`, fields);
      this.unnoted.set(metadata.name, spec.id);
      await this.noteSent();
      return true;
    }
    log(`Could not notify ${receiver} of ${spec.path}, and will try again: ${failure.text}`, fields);
    const nextTryAt = inMs(retryAfterMs(spec.tries, failure.retryAfterMs));
    await this.amend(metadata.name, spec.id, () => ({ failure: failure.text, nextTryAt }));
    return false;
  }

  private async noteSent() {
    for (const [name, id] of this.unnoted) {
      const sentAt = nowText();
      await this.amend(name, id, ({ wait, telling }) => ({
        ...{ failure: undefined, message: undefined, telling: undefined },
        sentAt,
        wait: joined(wait, telling, sentAt),
      }));
      this.unnoted.delete(name);
    }
  }

  private amend(name: string, id: string, changes: (stored: Delivery) => Partial<Delivery>) {
    const { client } = this.context;
    return retryingConflicts(async () => {
      const record = await client.find(NOTIFICATIONS, { name });
      if (record?.spec.id === id)
        await client.update(NOTIFICATIONS, { ...record, spec: { ...record.spec, ...changes(record.spec) } });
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
    help: "Causes that wait for a person, outcomes of holds and new drift, of which the receiver has not been told",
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
