import type { PendingItem } from "@/lib/analysis/pending/items";
import { countsOf, present, unique } from "@/lib/base/collections";
import { isOpenPhase } from "@/lib/holds/phases";
import { ignoring } from "@/lib/kube/errors";
import { refKey } from "@/lib/kube/object-keys";
import { OUTCOMES } from "@/lib/plan/constants";
import { clustersIn } from "@/lib/plan/impact";
import { progressIn } from "@/lib/plan/progress";
import { type ReadingOf, readAll } from "@/lib/plan/scope";
import type { Plan } from "@/lib/plan/types";
import { HttpError } from "@/lib/server/http-error";
import type { HistoryEvent } from "@/lib/server/views/fleet";
import {
  type ObjectProgress,
  PROGRESSES,
  RECEIPT_STATES,
  type Receipt,
  type ReceiptObjects,
} from "@/lib/server/views/receipts";
import { withSomeNames } from "../abridged";
import type { FleetMonitor } from "../fleet-monitor";
import { listOf } from "../list";
import type { Episode } from "./episodes";
import {
  endingOf,
  type ReceiptStatus,
  receiptStatusOf,
  rescueIn,
  statusOfPastRescue,
  statusOfPendingRescue,
} from "./receipt-state";

const PAGE_SIZE = 10;
const MOST_EVENTS = 8;
/** Objects go within seconds of an event. Later, a whole cluster is not worth reading that often. */
const FOLLOWED = { withinMs: 10 * 60_000, closelyMs: 2_500, laterMs: 30_000 };

const NO_PLAN = "Its plan is not stored, or also concerns a workspace that you may not see";

/** All of it within the visitor's workspaces. */
interface Sources extends Pick<FleetMonitor, "storedPlans" | "readings"> {
  episodesOn: (page: string) => Episode[];
  pending: () => PendingItem[];
  mayRead: (plan: Plan) => boolean;
}

/** What the audit log has on how episodes ended, by their ids. */
export type Endings = () => Promise<Map<string, HistoryEvent[]>>;

/** What waits for its first decision has none yet, and what ended before it was planned has nothing to tell. */
const hasReceipt = ({ status, decisions, clusters }: Episode) =>
  decisions.length > 0 || (clusters.length > 0 && !(status && isOpenPhase(status)));

const lastAt = ({ events }: Episode) => events.at(-1)?.at ?? "";

/** An object that was made after its plan is another of the same name. */
const plannedAt = ({ decisions, events }: Episode) =>
  decisions.at(-1)?.at ?? events.findLast(({ kind }) => kind !== "applied" && kind !== "deleted")?.at ?? "";

function objectsOf(episode: Episode, plans: Plan[], readingOf: ReadingOf): ObjectProgress[] {
  const rows = plans.flatMap((plan) =>
    progressIn(plan, readingOf(plan.cluster), plannedAt(episode)).map(({ object, progress }) => {
      const { apiVersion, kind, namespace, name, outcome } = object;
      const { cluster } = plan;
      return { id: `${cluster} ${refKey(object)}`, cluster, apiVersion, kind, namespace, name, outcome, progress };
    }),
  );
  return [...new Map(rows.map((row) => [row.id, row])).values()].sort(
    (a, b) =>
      PROGRESSES.indexOf(a.progress) - PROGRESSES.indexOf(b.progress) ||
      OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome),
  );
}

/** Follows what was decided to its end. It keeps nothing of its own, so every replica tells the same, at any time. */
export class Receipts {
  constructor(private readonly sources: Sources) {}

  async receipt(id: string, query: URLSearchParams, endings?: Endings): Promise<Receipt> {
    const now = Date.now();
    const pending = new Map(this.sources.pending().map((item) => [item.id, item.plans]));
    const told = async (episode: Episode) => {
      const [rescue, plans] = [rescueIn(episode), pending.get(episode.item)];
      if (!rescue) return { episode, said: receiptStatusOf(episode, now, plans) };
      return { episode, said: plans ? statusOfPendingRescue(rescue, plans, now) : await this.afterRescue(episode) };
    };
    const all = await Promise.all((await withEndings(this.episodesOn(id), endings)).map(told));
    all.sort(
      (a, b) =>
        RECEIPT_STATES.indexOf(a.said.state) - RECEIPT_STATES.indexOf(b.said.state) ||
        lastAt(b.episode).localeCompare(lastAt(a.episode)) ||
        a.episode.id.localeCompare(b.episode.id),
    );
    const list = listOf(all, query, {
      words: ({ episode, said }) => [said.state, ...episode.titles, ...episode.clusters],
      filters: [],
      pageSize: PAGE_SIZE,
    });
    const [releases, clusters] = [
      unique(all.flatMap(({ episode }) => episode.titles)).sort(),
      unique(all.flatMap(({ episode }) => episode.clusters)).sort(),
    ];
    const causes = present(all.map(({ episode }) => episode.cause));
    const rows = list.rows.map(({ episode, said }) => ({
      id: episode.id,
      title: episode.titles.join(", "),
      cluster: episode.clusters[0] ?? "",
      ...said,
      events: episode.events
        .filter(({ kind }) => kind !== "held")
        .slice(-MOST_EVENTS)
        .map(({ record: _, ...event }) => event),
    }));
    return withSomeNames({
      id,
      releases,
      clusters,
      releaseCount: releases.length,
      clusterCount: clusters.length,
      cause: (unique(causes.map(({ text }) => text)).length === 1 ? causes[0]?.text : causes[0]?.summary) ?? "",
      states: countsOf(all.map(({ said }) => said.state)),
      items: { ...list, rows },
    });
  }

  async objects(id: string, query: URLSearchParams): Promise<ReceiptObjects> {
    const episode = this.episodesOn(id).find((candidate) => candidate.id === query.get("item"));
    if (!episode) throw new HttpError(404, "This receipt has no such item.");
    const plans = await this.plansOf(episode);
    const now = Date.now();
    const isRecent = now - Date.parse(lastAt(episode)) < FOLLOWED.withinMs;
    const ageMs = Math.min(isRecent ? FOLLOWED.closelyMs : FOLLOWED.laterMs, now - Date.parse(lastAt(episode)));
    const clusters = clustersIn(plans ?? []);
    const readingOf = await readAll(clusters, (cluster) =>
      this.sources.readings.since(now - Math.max(ageMs, 0), cluster),
    );
    const objects = objectsOf(episode, plans ?? [], readingOf);
    const unread = clusters.map(readingOf).find((reading) => "unread" in reading)?.unread;
    return {
      ...listOf(objects, query, {
        words: (row) => [row.kind, row.namespace, row.name],
        filters: [],
        pageSize: PAGE_SIZE,
      }),
      counts: countsOf(objects.map(({ progress }) => progress)),
      problem: plans ? unread : NO_PLAN,
    };
  }

  private episodesOn(id: string) {
    const episodes = this.sources.episodesOn(id).filter(hasReceipt);
    if (!episodes.length)
      throw new HttpError(404, "No decision or outcome is stored for this change in the workspaces that you may see.");
    return episodes;
  }

  private async plansOf({ plans: at }: Episode) {
    const plans = await this.sources.storedPlans.at(at);
    return plans?.every(this.sources.mayRead) ? plans : undefined;
  }

  private async afterRescue(episode: Episode): Promise<ReceiptStatus> {
    const plans = await this.plansOf(episode);
    const since = Date.parse(lastAt(episode));
    const readingOf = (cluster: string) => this.sources.readings.latest(Math.min(since, Date.now()), cluster);
    const isRead = plans && !clustersIn(plans).some((cluster) => "unread" in readingOf(cluster));
    return statusOfPastRescue(
      isRead ? objectsOf(episode, plans, readingOf).map(({ progress }) => progress) : undefined,
    );
  }
}

/** A hold keeps only its last events, and that of an upgrade goes with its deployment. The audit log outlasts both. */
async function withEndings(episodes: Episode[], endings: Endings | undefined): Promise<Episode[]> {
  const isLost = (episode: Episode) => !episode.status && !endingOf(episode) && !rescueIn(episode);
  const recorded = episodes.some(isLost) ? await endings?.().catch(ignoring(403)) : undefined;
  return episodes.map((episode) =>
    isLost(episode) ? { ...episode, events: [...episode.events, ...(recorded?.get(episode.id) ?? [])] } : episode,
  );
}
