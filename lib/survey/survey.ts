import pLimit from "p-limit";
import type { Unread } from "@/lib/plan/types";
import type { Source } from "@/lib/store/source";
import { ClusterSurvey, PACE, type Pace } from "./cluster-survey";

const PARALLEL_CLUSTERS = 8;
/** Changes that arrive within this time share one check. */
const TICK_MS = 1_000;
const MOST_ROUNDS = 4;

/** The checks of some clusters. */
export type SurveyPart = Pick<Survey, "clusters" | "unread" | "settled" | "checkAgain" | "changes">;

/** Keeps a check of every deployment of the fleet, whatever Fleet says of it. */
export class Survey {
  private readonly surveys = new Map<string, ClusterSurvey>();
  private readonly running = new Map<ClusterSurvey, Promise<void>>();
  private readonly limit = pLimit(PARALLEL_CLUSTERS);
  private timer?: NodeJS.Timeout;
  private onChange = () => {};
  private changeCount = 0;

  constructor(
    private readonly source: Source,
    private readonly pace: Pace = PACE,
  ) {}

  /** Goes on checking in the background until `stop`. */
  watch(onChange: () => void) {
    this.onChange = () => {
      this.changeCount++;
      onChange();
    };
    this.timer = setInterval(() => this.startDue(), TICK_MS).unref();
    this.startDue();
  }

  stop() {
    clearInterval(this.timer);
    this.limit.clearQueue();
  }

  /** Resolves once every deployment has been checked, or has changed under each of several tries. */
  async settled() {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      await Promise.all(this.startDue());
      if (!this.clusters().some((cluster) => cluster.isAwaited())) return;
    }
  }

  /** Grows with each check that ends or is asked for. */
  changes() {
    return this.changeCount;
  }

  within(includes: (cluster: string) => boolean): SurveyPart {
    const clusters = () => this.clusters().filter(({ id }) => includes(id));
    return {
      clusters,
      unread: () => this.unread().filter(({ cluster }) => includes(cluster)),
      settled: () => this.settled(),
      checkAgain: () => this.checkAgain(clusters()),
      changes: () => this.changes(),
    };
  }

  checkAgain(clusters = this.clusters()) {
    for (const cluster of clusters) cluster.notBefore = Date.now();
    this.startDue();
    this.onChange();
  }

  clusters(): ClusterSurvey[] {
    const ids = new Set(this.source.fleet().clusterIds());
    for (const id of this.surveys.keys()) if (!ids.has(id)) this.surveys.delete(id);
    return [...ids].map((id) => {
      const survey = this.surveys.get(id) ?? new ClusterSurvey(id, this.source, this.pace);
      this.surveys.set(id, survey);
      return survey;
    });
  }

  unread(): Unread[] {
    return this.clusters().flatMap((survey) =>
      [survey.problem(), ...survey.checked().map(({ problem }) => problem)].flatMap((reason) =>
        reason ? [{ cluster: survey.id, reason }] : [],
      ),
    );
  }

  private startDue() {
    for (const survey of this.clusters()) {
      if (this.running.has(survey) || !survey.due().length) continue;
      // A cluster that cannot be read costs no request, so it waits behind none that can.
      const isQuick = this.source.cluster(survey.id).state === "unread";
      const done = (isQuick ? survey.check() : this.limit(() => survey.check())).then(() => {
        this.running.delete(survey);
        this.onChange();
      });
      this.running.set(survey, done);
    }
    return [...this.running.values()];
  }
}
