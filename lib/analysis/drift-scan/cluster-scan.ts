import { isDeepStrictEqual } from "node:util";
import pThrottle from "p-throttle";
import { groupBy, present, sum, unique } from "@/lib/base/collections";
import { lastValue, oncePer } from "@/lib/base/memo";
import { type DeployedWatch, NOTHING_SEEN } from "@/lib/cluster/deployed/deployed-watch";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { ClusterAccess, Source } from "@/lib/cluster/source";
import { staleSince } from "@/lib/fleet/agent";
import { type BundleDeployment, CLUSTERS, FLEET_LISTS } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { Backlog, type Budget, type Turn } from "./backlog";
import {
  type CheckOutcome,
  checkDeployment,
  checkFromStatus,
  type DriftCheck,
  isNamedByRule,
  subjectOf,
  type Update,
} from "./check";
import { outdatedBy, releaseStatesOn, versionsOn } from "./deployment-changes";

export interface ScanIntervals extends Budget {
  /** How often to check a deployment whose objects cannot be watched. */
  unwatchedMs: number;
}

export const PACE: ScanIntervals = { requests: 300, windowMs: 60_000, unwatchedMs: 5 * 60_000 };

/** A failure may be a passing one. One that lasts, such as a missing permission, must not use up the cluster's requests. */
const FIRST_RETRY_MS = 1_000;
/** A change that has waited this long for its check makes the cluster's findings old. */
const LATE_MS = 10_000;
/** Past this many objects, or deployments, one list of each kind is cheaper than asking for just those. */
const MOST_BY_NAME = 20;
const MOST_MARKS = 10;

export interface Checked extends DriftCheck {
  deployment: BundleDeployment;
  /** When it began. */
  at: number;
  /** When the last check that read all of its objects began. */
  wholeAt: number;
  /** Changes when its release, its agent or the route to them does. */
  version: string;
  /** False when it rests on Fleet's status alone. */
  isInspected: boolean;
  /** Set when no watch would tell that it can do better: how long after `wholeAt` to try again. */
  retryMs?: number;
  /** How many checks in a row had a request that failed. */
  failures: number;
}

/** Gives nothing when the release changed meanwhile. */
type Read = (
  deployment: BundleDeployment,
  update?: Update,
) => Promise<{ check: Checked; outcome: CheckOutcome } | undefined>;

/** Why a cluster's findings may be old. */
export interface Lag {
  /** Later edits may be missing. */
  asOf: number;
  reason: string;
}

/** A snapshot made by hand may lack UIDs. */
const keyOf = (deployment: BundleDeployment) => deployment.metadata.uid ?? idOf(deployment);

const NONE: never[] = [];

/** There is one for each deployment of the fleet, so it is built to be small. */
const checkedOf = (check: DriftCheck, facts: Omit<Checked, keyof DriftCheck>): Checked => ({
  findings: check.findings.length ? check.findings : NONE,
  ruleProblems: check.ruleProblems.length ? check.ruleProblems : NONE,
  objects: check.objects,
  release: check.release,
  revision: check.revision,
  problem: check.problem,
  deployment: facts.deployment,
  at: facts.at,
  wholeAt: facts.wholeAt,
  version: facts.version,
  isInspected: facts.isInspected,
  retryMs: facts.retryMs,
  failures: facts.failures,
});

const isSameVersion = (a: BundleDeployment, b: BundleDeployment) =>
  a.metadata.resourceVersion === b.metadata.resourceVersion;

const outcomeOf = ({ findings, problem, retryMs, wholeAt }: Checked) => [new Set(findings), problem, retryMs, wholeAt];

const findingsByObject = (check?: DriftCheck) => groupBy(check?.findings ?? [], ({ ref }) => refKey(ref));

function maskedIn({ findings, release }: DriftCheck) {
  const refs = findings.filter(({ liveKnown }) => liveKnown).map(({ ref }) => ref);
  return { refs, namespaces: unique(present([release?.split("/")[0], ...refs.map(({ namespace }) => namespace)])) };
}

export const totalsOf = oncePer((checked: Checked[]) => ({
  objects: sum(checked.map(({ objects }) => objects)),
  oldest: checked.reduce((least, { wholeAt }) => Math.min(least, wholeAt), Infinity),
  newest: checked.reduce((most, { at }) => Math.max(most, at), 0),
  problems: present(checked.map(({ problem }) => problem)),
}));

const isCut = oncePer((deployments: BundleDeployment[]) =>
  deployments.some(({ status }) => (status?.modifiedStatus?.length ?? 0) >= FLEET_LISTS),
);

/** The latest check of each deployment on one cluster. */
export class ClusterScan {
  private readonly checks = new Map<string, Checked>();
  private readonly spend: () => Promise<void>;
  private readonly lastChecked = lastValue<Checked[]>();
  private readonly lastDueAt = lastValue<number>();
  private followed?: BundleDeployment[];
  private readonly backlog: Backlog;
  private checksMade = 0;
  private watched?: { access: ClusterAccess; watch: DeployedWatch };
  /** Since when a deployment that has changed waits for its check, and since when the changes that are being read do. */
  private readonly waitingSince = { deployment: Infinity, objects: Infinity };
  private retriedAt = 0;
  /** Set while the cluster can be read and edits on it do not show at once. */
  lag?: Lag;
  private blindness?: string;
  /** A check that began before this will not do. */
  notBefore = 0;

  constructor(
    readonly id: string,
    private readonly source: Source,
    private readonly pace: ScanIntervals,
  ) {
    this.spend = pThrottle({ limit: pace.requests, interval: pace.windowMs, strict: true })(async () => {});
    this.backlog = new Backlog(pace);
  }

  /** Of the deployments that exist now. It is the same array until one of them, or its check, changes. */
  checked(): Checked[] {
    const deployments = this.deployments();
    return this.lastChecked([deployments, this.checksMade], () =>
      deployments.flatMap((deployment) => this.checks.get(keyOf(deployment)) ?? []),
    );
  }

  /** Whether some deployment has no check to show yet, or none since one was asked for. */
  isAwaited() {
    const checked = this.checked();
    return checked.length < this.deployments().length || totalsOf(checked).oldest < this.notBefore;
  }

  /** Why none of it can be checked, if so. */
  problem(): string | undefined {
    const { state, problem } = this.source.cluster(this.id);
    const cause = state === "unread" ? problem : this.blindness;
    if (!cause || !this.deployments().length) return undefined;
    const stale = this.staleSince();
    const status = stale ? `Fleet's status of it is stale since ${stale}` : "Only what Fleet reports is known";
    return `${cause}. ${status}${isCut(this.deployments()) ? `, and it lists at most ${FLEET_LISTS} objects of a bundle` : ""}.`;
  }

  /** Whether an edit on the cluster shows at once. */
  isWatched() {
    return Boolean(this.watched) && !this.lag;
  }

  /** Keeps up with the route and the deployments, for a scan that goes on. Says whether the pages would differ. */
  follow() {
    const access = this.source.cluster(this.id);
    const wanted = access.state === "read" && access.watch ? access : undefined;
    const isNewRoute = wanted !== this.watched?.access;
    if (isNewRoute) {
      this.stop();
      const watch = wanted?.watch?.({
        spend: this.spend,
        whileRefusedMs: this.pace.unwatchedMs,
        onChange: (deployment, ref) => this.backlog.add(deployment, ref, Date.now()),
      });
      this.watched = watch && { access, watch };
    }
    // What was found before a cluster came back may rest on Fleet's status alone, and lacks the edits made since.
    const isComingBack =
      this.checks.size > 0 && (wanted ? isNewRoute : access.state === "connecting" && !this.isAwaited());
    if (isComingBack) this.notBefore = Date.now();
    const hasNewStatus = this.followed !== this.deployments() && this.followDeployments();
    if (this.deployments().length < (this.followed?.length ?? 0)) this.adjustWatches();
    this.followed = this.deployments();
    const lag = this.currentLag();
    if (isDeepStrictEqual(lag, this.lag)) return isNewRoute || isComingBack || hasNewStatus;
    this.lag = lag;
    return true;
  }

  stop() {
    this.watched?.watch.stop();
    this.watched = undefined;
  }

  /** Whether some deployment needs a whole check. */
  isDue() {
    const { state, revision } = this.source.cluster(this.id);
    if (state === "connecting") return false;
    const { watched, lag, notBefore } = this;
    const inputs = [this.deployments(), this.checksMade, state, revision, this.staleSince(), notBefore];
    const dueAt = this.lastDueAt(
      [...inputs, this.source.fleet().version, watched, watched?.watch.revision, lag],
      () => {
        const [dueAtOf, isOutdated] = [this.dueTimes(), this.outdated()];
        const hasChanged = this.deployments().some((it) => this.checks.has(keyOf(it)) && isOutdated(it));
        this.waitingSince.deployment = hasChanged ? Math.min(this.waitingSince.deployment, Date.now()) : Infinity;
        return this.deployments().reduce((soonest, deployment) => Math.min(soonest, dueAtOf(deployment)), Infinity);
      },
    );
    return Date.now() > dueAt;
  }

  /** Checks the deployments that are due. Never rejects. */
  async check() {
    this.followDeployments();
    const [at, dueAt, { watched }] = [Date.now(), this.dueTimes(), this];
    const access = this.source.cluster(this.id);
    const due = this.deployments().filter((deployment) => access.state !== "connecting" && at > dueAt(deployment));
    // Whoever asks for a check may just have granted the right to watch.
    if (this.notBefore > this.retriedAt) watched?.watch.retry();
    this.retriedAt = this.notBefore;
    const scope = { marks: this.marksOf(due) };
    const reader = access.state === "read" ? access.reader?.(this.spend, scope) : undefined;
    this.blindness = reader?.blindness;
    for (const deployment of due) this.backlog.drop(keyOf(deployment));
    const read = this.reading(reader?.blindness ? undefined : reader);
    for (const deployment of due) {
      const result = await read(deployment);
      if (result) this.keep(result.check, result.outcome, watched?.watch);
    }
    // What is outdated by now has changed while this check ran.
    if (this.waitingSince.deployment < at) this.waitingSince.deployment = at;
    this.adjustWatches();
  }

  /** Whether some changed object can be read now. */
  hasChanges() {
    return this.backlog.oldest() < Infinity && this.backlog.turns(Date.now()).length > 0;
  }

  /** Reads the objects that have changed. It can run beside `check`. Says whether it found anything new, and never rejects. */
  async checkChanges() {
    const turns = this.backlog.take(Date.now());
    this.waitingSince.objects = Math.min(...turns.map(({ since }) => since));
    const checksBefore = this.checksMade;
    let requests = 0;
    const spend = () => {
      requests++;
      return this.spend();
    };
    const isFew = sum(turns.map(({ refs }) => refs.size)) <= MOST_BY_NAME;
    const access = this.watched?.access;
    const forObjects = this.reading(access?.reader?.(spend, { byName: isFew }));
    const forAll = this.reading(access?.reader?.(spend, { marks: this.marksOf(this.deploymentsIn(turns)) }));
    for (const turn of turns) {
      requests = 0;
      const before = findingsByObject(this.checks.get(turn.deployment));
      if (access) await this.checkTurn(turn, { access, forObjects, forAll });
      const after = findingsByObject(this.checks.get(turn.deployment));
      const isNews = (key: string) => !isDeepStrictEqual(before.get(key), after.get(key));
      this.backlog.done(turn, { requests, isNews }, Date.now());
    }
    this.waitingSince.objects = Infinity;
    this.adjustWatches();
    return this.checksMade !== checksBefore;
  }

  private async checkTurn(turn: Turn, reads: { access: ClusterAccess; forObjects: Read; forAll: Read }) {
    const { deployment: key, refs } = turn;
    this.followDeployments();
    const [earlier, [deployment]] = [this.checks.get(key), this.deploymentsIn([turn])];
    if (!earlier || !deployment) return;
    // These changes are left to the whole check that is due, so it must stay due.
    if (this.outdated()(deployment)) return void this.checks.set(key, { ...earlier, version: "" });
    const needsAll =
      !earlier.isInspected || this.unwatched().has(key) || isNamedByRule(subjectOf(this.source, deployment), refs);
    const result = await (needsAll ? reads.forAll(deployment) : reads.forObjects(deployment, { earlier, refs }));
    if (this.watched?.access !== reads.access) return;
    const { watch } = this.watched;
    const current = this.checks.get(key);
    // A whole check ended meanwhile, which may have begun before these changes.
    if (!result || current?.wholeAt !== earlier.wholeAt)
      for (const ref of refs.values()) this.backlog.add(key, ref, turn.since);
    else if (needsAll || !isDeepStrictEqual(outcomeOf(result.check), outcomeOf(earlier)))
      this.keep({ ...result.check, deployment: current.deployment }, result.outcome, watch);
    else watch.follow(key, result.outcome.seen ?? NOTHING_SEEN);
  }

  /** A reader remembers its answers, so all that it gives is as old as this call. */
  private reading(reader: ObjectReader | undefined): Read {
    const [at, versionOf, stateBefore] = [
      Date.now(),
      versionsOn(this.source, this.id),
      releaseStatesOn(this.source, this.id),
    ];
    return async (deployment, update) => {
      const subject = subjectOf(this.source, deployment);
      const outcome: CheckOutcome = reader ? await checkDeployment(reader, subject, update) : checkFromStatus(subject);
      // Objects read before a deploy and a record read after it would show the deploy as drift.
      if (reader && releaseStatesOn(this.source, this.id)(deployment) !== stateBefore(deployment)) return undefined;
      const earlier = this.checks.get(keyOf(deployment));
      const partOf = outcome.seen?.isWhole === false ? earlier : undefined;
      const failures = outcome.hasFailed ? (earlier?.failures ?? 0) + 1 : (partOf?.failures ?? 0);
      const check = checkedOf(outcome, {
        deployment,
        at,
        wholeAt: partOf?.wholeAt ?? at,
        version: versionOf(deployment),
        isInspected: Boolean(outcome.seen),
        retryMs: this.retryAfter(failures, outcome) ?? partOf?.retryMs,
        failures,
      });
      return { check, outcome };
    };
  }

  private retryAfter(failures: number, { lacksSchema }: CheckOutcome) {
    if (failures) return Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), this.pace.unwatchedMs);
    return lacksSchema ? this.pace.unwatchedMs : undefined;
  }

  private keep(check: Checked, { seen = NOTHING_SEEN }: CheckOutcome, watch: DeployedWatch | undefined) {
    this.checks.set(keyOf(check.deployment), check);
    this.checksMade++;
    watch?.follow(keyOf(check.deployment), seen);
    watch?.followMasking(keyOf(check.deployment), maskedIn(check));
    // Fleet may have reported more while the check ran.
    if (watch) this.followDeployments();
  }

  /** A deployment whose status alone is new keeps its check. Says whether one with findings did. */
  private followDeployments() {
    let hasFindings = false;
    for (const deployment of this.watched ? this.deployments() : []) {
      const check = this.checks.get(keyOf(deployment));
      if (!check?.isInspected || isSameVersion(check.deployment, deployment)) continue;
      const refs = outdatedBy(check.deployment, deployment);
      if (!refs) continue;
      for (const ref of refs) this.backlog.add(keyOf(deployment), ref, Date.now());
      this.checks.set(keyOf(deployment), checkedOf(check, { ...check, deployment }));
      this.checksMade++;
      hasFindings ||= check.findings.length > 0;
    }
    return hasFindings;
  }

  private adjustWatches() {
    const keys = new Set(this.deployments().map(keyOf));
    for (const key of this.checks.keys()) if (!keys.has(key)) this.checks.delete(key);
    this.watched?.watch.adjust(keys);
  }

  /** Whether a deployment's check, if it has one, was made of something else than is there now. */
  private outdated() {
    const [versionOf, watch] = [versionsOn(this.source, this.id), this.watched?.watch];
    return (deployment: BundleDeployment) => {
      const check = this.checks.get(keyOf(deployment));
      if (check?.version !== versionOf(deployment) || !isSameVersion(check.deployment, deployment)) return true;
      return watch?.dueAt(keyOf(deployment), check.wholeAt) === -Infinity;
    };
  }

  private dueTimes() {
    const [isOutdated, unwatched, watch] = [this.outdated(), this.unwatched(), this.watched?.watch];
    return (deployment: BundleDeployment) => {
      const key = keyOf(deployment);
      const check = this.checks.get(key);
      if (!check || isOutdated(deployment) || check.wholeAt < this.notBefore) return -Infinity;
      if (!watch) return Infinity;
      return Math.min(
        check.wholeAt + (check.retryMs ?? Infinity),
        (unwatched.get(key)?.asOf ?? Infinity) + this.pace.unwatchedMs,
        watch.dueAt(key, check.wholeAt),
      );
    };
  }

  /** The deployments that need a watch which does not work. */
  private unwatched() {
    const lags = new Map<string, Lag>();
    for (const { reason, heardAt, deployments } of this.watched?.watch.gaps(Date.now() - LATE_MS) ?? [])
      for (const key of deployments) {
        const asOf = Math.max(heardAt, this.checks.get(key)?.wholeAt ?? Infinity);
        if (asOf < (lags.get(key)?.asOf ?? Infinity)) lags.set(key, { asOf, reason });
      }
    return lags;
  }

  private currentLag(): Lag | undefined {
    if (!this.watched) return undefined;
    const lags = [...this.unwatched().values()];
    const since = Math.min(this.backlog.oldest(), this.waitingSince.deployment, this.waitingSince.objects);
    if (since < Date.now() - LATE_MS) lags.push({ asOf: since, reason: "Changes are waiting for their check" });
    return lags.sort((a, b) => a.asOf - b.asOf)[0];
  }

  /** The values of Fleet's label on these deployments' objects, if they are few and known. */
  private marksOf(deployments: BundleDeployment[]) {
    const marks = deployments.map((deployment) => this.watched?.watch.marksOf(keyOf(deployment)) ?? []);
    return marks.length <= MOST_MARKS && marks.every(({ length }) => length) ? unique(marks.flat()) : undefined;
  }

  private deploymentsIn(turns: Turn[]) {
    const keys = new Set(turns.map(({ deployment }) => deployment));
    return this.deployments().filter((deployment) => keys.has(keyOf(deployment)));
  }

  private deployments() {
    return this.source.fleet().deploymentsOn(this.id);
  }

  private staleSince() {
    return staleSince(this.source.fleet().find(CLUSTERS, this.id), this.source.now());
  }
}
