import { attemptIdOf } from "@/lib/analysis/pending/attempts";
import { groupBy, present, unique } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { SeenAttempt } from "@/lib/cluster/guards";
import { decisionKey } from "@/lib/holds/lookups";
import type { DeletionDetail, DeletionItem, Status } from "@/lib/server/views/fleet";
import type { Receipt, ReceiptItem } from "@/lib/server/views/receipts";
import { type ApiClient, ApiError, leavesDoubt, unlessMissing } from "../api-client";
import { oneLine } from "../run";
import type { Order } from "./decide";
import { placeOf } from "./selection";
import type { Terminal } from "./send";
import { placesOf } from "./shown";
import { needsPage, obstacleToWaves, type Seen, type Standing, standingOf } from "./standing";

const LOOK_EVERY_MS = { least: 500, most: 5_000 };
const ASKING = { timeoutMs: 30_000 };
/** A replica can be behind the one that stored the decision, so bad news counts only once it has lasted. */
const CONFIRMED_AFTER_MS = 2_000;
/** A new hold reads as held until the gate has planned it, and has found what was approved ahead. */
const MATCHED_WITHIN_MS = 20_000;
const GATE_DOUBTED_AFTER_MS = 10_000;
const CONTACT_LOST_AFTER_MS = 120_000;

export interface Following {
  api: ApiClient;
  /** The hold's id, and its path in the API. */
  id: string;
  page: string;
  verdict: Order["verdict"];
  items: DeletionItem[];
  /** 0 looks once. */
  timeoutMs: number;
}

export type Followed = Pick<DeletionItem, "id" | "title" | "cluster"> & Standing;

/** A receipt also has other people's items, and earlier times that this one was held. */
function keyOfRow({ id, cluster }: ReceiptItem) {
  const [, name, episode] = id.split(" ");
  const asAttempt = episode && attemptIdOf({ cluster, attempt: { metadata: { name } } } as SeenAttempt);
  return asAttempt ? decisionKey(asAttempt, Number(episode)) : id;
}
const keyOf = ({ id, revision }: DeletionItem) => decisionKey(id, Number(revision.split(".")[1]));

async function rowsFor({ api, id }: Following, items: DeletionItem[]) {
  const rows = new Map<string, ReceiptItem>();
  for (let page = 1; !items.every((item) => rows.has(keyOf(item))); page++) {
    const receipt = await api.get<Receipt>(`/receipts/${id}?page=${page}`, ASKING).catch(unlessMissing);
    for (const row of receipt?.items.rows ?? []) rows.set(keyOfRow(row), row);
    if (!receipt || page * receipt.items.pageSize >= receipt.items.matched) break;
  }
  return rows;
}

const mayPass = (failure: Error) => leavesDoubt(failure) || (failure instanceof ApiError && failure.status === 429);

class Follower {
  private readonly standings = new Map<DeletionItem, Standing & { since: number }>();
  private readonly earlierRows = new Set<string>();
  private readonly began: number;
  private changedAt: number;

  constructor(
    private readonly following: Following,
    private readonly terminal: Terminal,
  ) {
    this.began = terminal.now();
    this.changedAt = this.began;
  }

  async toTheEnd(): Promise<Followed[]> {
    const { terminal, following } = this;
    for (let answeredAt = this.began; ; ) {
      const askedAt = terminal.now();
      const failure = await this.look().then(
        () => undefined,
        (error: Error) => error,
      );
      const now = terminal.now();
      if (!failure) answeredAt = now;
      const isTimeUp = now - this.began >= following.timeoutMs;
      if (failure && (!mayPass(failure) || isTimeUp || now - answeredAt > CONTACT_LOST_AFTER_MS)) {
        terminal.say(`The decision is stored, but it cannot be followed any further. ${messageOf(failure)}`);
        return this.followed();
      }
      const awaited = this.unsettled().filter((item) => !isTimeUp || this.standings.get(item)?.outcome === "not-done");
      if (!awaited.length) return this.followed();
      // A soak takes hours, and a large receipt many requests.
      const quietMs = Math.min(LOOK_EVERY_MS.most, (now - this.changedAt) / 20);
      await terminal.pause(Math.max(LOOK_EVERY_MS.least, quietMs, now - askedAt));
    }
  }

  private followed() {
    const unknown: Standing = { state: "unseen", outcome: "underway" };
    return this.following.items.map((item) => {
      const { state, message, outcome } = this.standings.get(item) ?? unknown;
      return { id: item.id, title: item.title, cluster: item.cluster, state, message, outcome };
    });
  }

  private unsettled() {
    return this.following.items.filter((item) => {
      const standing = this.standings.get(item);
      if (standing?.outcome === "done") return false;
      const isMatching = item.ahead && standing?.state === "held" && standing.outcome === "not-done";
      const doubtedMs = isMatching ? MATCHED_WITHIN_MS : CONFIRMED_AFTER_MS;
      return !standing || standing.outcome === "underway" || this.terminal.now() - standing.since < doubtedMs;
    });
  }

  private async look() {
    const { following, terminal } = this;
    const { api, page, verdict } = following;
    const items = following.items.filter((item) => this.standings.get(item)?.outcome !== "done");
    const rows = await rowsFor(following, items);
    const detail = items.some((item) => needsPage(rows.get(keyOf(item))))
      ? await api.get<DeletionDetail>(page, ASKING).catch(unlessMissing)
      : undefined;
    const isGateDown = await this.isGateDown();
    const seenOf = this.finder(rows, detail?.items ?? []);
    const standings = items.map((item) => ({ item, standing: standingOf(verdict, seenOf(item), terminal.now()) }));
    const isMoving = standings.some(({ standing }) => standing.outcome === "underway" && standing.state !== "queued");
    const obstacle = isMoving ? undefined : obstacleToWaves(detail?.items ?? []);
    const unlessStopped = (item: DeletionItem, standing: Standing): Standing => {
      if (standing.outcome !== "underway") return standing;
      if (isGateDown && !item.guarded)
        return { ...standing, message: "The gate is down, and goes on with it once it is back", outcome: "waiting" };
      if (!obstacle || standing.state !== "queued") return standing;
      const message = `${standing.message?.replace(/\.$/, "")}. ${placeOf(obstacle)} is ${obstacle.state}`;
      return { ...standing, message, outcome: ["failed", "halted"].includes(obstacle.state) ? "not-done" : "waiting" };
    };
    this.tell(standings.map(({ item, standing }) => ({ item, standing: unlessStopped(item, standing) })));
  }

  /**
   * A version that Fleet's rollout still keeps back has no hold yet, and gets another id with its hold. So it is known by
   * its release and cluster, and by a row that the receipt did not have while it was kept back.
   */
  private finder(rows: Map<string, ReceiptItem>, items: DeletionItem[]) {
    const pending = new Map(items.map((item) => [keyOf(item), item]));
    const [itemsAt, rowsAt] = [groupBy(items, placeOf), groupBy(rows.values(), placeOf)];
    return (shown: DeletionItem): Seen => {
      const item = pending.get(keyOf(shown));
      if (!shown.ahead) return { row: rows.get(keyOf(shown)), item };
      const own = rowsAt.get(placeOf(shown)) ?? [];
      for (const { id } of item ? own : []) this.earlierRows.add(id);
      return { row: own.find(({ id }) => !this.earlierRows.has(id)), item: item ?? itemsAt.get(placeOf(shown))?.[0] };
    };
  }

  private async isGateDown() {
    const isDoubted =
      this.terminal.now() - this.changedAt > GATE_DOUBTED_AFTER_MS ||
      [...this.standings.values()].some(({ outcome }) => outcome === "waiting");
    return isDoubted && (await this.following.api.get<Status>("/status", ASKING)).gate.state === "down";
  }

  /** What is new, with one line for the items that have the same news. */
  private tell(seen: { item: DeletionItem; standing: Standing }[]) {
    const now = this.terminal.now();
    const textOf = (standing?: Standing) => present([standing?.state, standing?.message]).join(". ");
    const news = seen.filter(({ item, standing }) => textOf(standing) !== textOf(this.standings.get(item)));
    for (const { item, standing } of seen) {
      const before = this.standings.get(item);
      this.standings.set(item, { ...standing, since: before?.outcome === standing.outcome ? before.since : now });
    }
    if (news.length) this.changedAt = now;
    for (const [text, own] of groupBy(news, ({ standing }) => textOf(standing)))
      this.terminal.say(`  ${oneLine(`${placesOf(unique(own.map(({ item }) => item)))}: ${text}`)}`);
  }
}

/** Prints how the decided items go on, until each has ended or waits for someone or something else. */
export const follow = (following: Following, terminal: Terminal) => new Follower(following, terminal).toTheEnd();
