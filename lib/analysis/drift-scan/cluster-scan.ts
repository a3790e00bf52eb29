import pThrottle from "p-throttle";
import { present, sum } from "@/lib/base/collections";
import { lastValue, oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { staleSince } from "@/lib/fleet/agent";
import { releaseOf, reportedRelease } from "@/lib/fleet/release-name";
import { type BundleDeployment, CLUSTERS, FLEET_LISTS } from "@/lib/fleet/types";
import { addressText, idOf } from "@/lib/kube/object";
import { checkDeployment, checkFromStatus, type DriftCheck, subjectOf } from "./check";

export interface ScanIntervals {
  /** The most requests that checks send to one cluster in any `windowMs`. */
  requests: number;
  windowMs: number;
  /** Nothing tells of an edit that Fleet does not see, so everything is checked again this often. */
  renewMs: number;
}

export const PACE: ScanIntervals = { requests: 300, windowMs: 60_000, renewMs: 5 * 60_000 };

/** A failure may be a passing one. */
const RETRY_MS = 30_000;

export interface Checked extends DriftCheck {
  deployment: BundleDeployment;
  /** When it began. */
  at: number;
  /** Changes when the deployment, its release or the route to them does. */
  version: string;
}

/** A snapshot made by hand may lack UIDs. */
const keyOf = (deployment: BundleDeployment) => deployment.metadata.uid ?? idOf(deployment);

const NONE: never[] = [];

/** There is one for each deployment of the fleet, so it is built to be small. */
const checkedOf = (check: DriftCheck, { deployment, at, version }: Omit<Checked, keyof DriftCheck>): Checked => ({
  findings: check.findings.length ? check.findings : NONE,
  ruleProblems: check.ruleProblems.length ? check.ruleProblems : NONE,
  objects: check.objects,
  release: check.release,
  revision: check.revision,
  problem: check.problem,
  deployment,
  at,
  version,
});

export const totalsOf = oncePer((checked: Checked[]) => ({
  objects: sum(checked.map(({ objects }) => objects)),
  oldest: checked.reduce((least, { at }) => Math.min(least, at), Infinity),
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
  private checksMade = 0;
  private blindness?: string;
  /** A check that began before this will not do. */
  notBefore = 0;

  constructor(
    readonly id: string,
    private readonly source: Source,
    private readonly pace: ScanIntervals,
  ) {
    this.spend = pThrottle({ limit: pace.requests, interval: pace.windowMs, strict: true })(async () => {});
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

  isDue() {
    const { state, revision } = this.source.cluster(this.id);
    if (state === "connecting") return false;
    const inputs = [this.deployments(), this.checksMade, state, revision, this.staleSince(), this.notBefore];
    const dueAt = this.lastDueAt(inputs, () => {
      const dueAtOf = this.dueTimes();
      return this.deployments().reduce((soonest, deployment) => Math.min(soonest, dueAtOf(deployment)), Infinity);
    });
    return Date.now() > dueAt;
  }

  private dueTimes() {
    const versionOf = this.versions();
    const isRead = this.source.cluster(this.id).state === "read";
    return (deployment: BundleDeployment) => {
      const check = this.checks.get(keyOf(deployment));
      if (!check || check.version !== versionOf(deployment) || check.at < this.notBefore) return -Infinity;
      const hasFailed = check.problem || (check.objects > 0 && check.findings.some(({ liveKnown }) => !liveKnown));
      // What Fleet's status says cannot change while the deployment does not.
      return isRead ? check.at + (hasFailed ? Math.min(RETRY_MS, this.pace.renewMs) : this.pace.renewMs) : Infinity;
    };
  }

  /** Checks what is due. Never rejects. */
  async check() {
    const [at, dueAt, versionOf, stateBefore] = [Date.now(), this.dueTimes(), this.versions(), this.releaseStates()];
    const access = this.source.cluster(this.id);
    const due = this.deployments().filter((deployment) => access.state !== "connecting" && at > dueAt(deployment));
    const reader = access.state === "read" ? access.reader?.(this.spend) : undefined;
    this.blindness = reader?.blindness;
    for (const deployment of due) {
      const version = versionOf(deployment);
      const canRead = reader && !reader.blindness && access.state === "read";
      const subject = subjectOf(this.source, deployment);
      const check = canRead ? await checkDeployment(reader, subject) : checkFromStatus(subject);
      // Objects read before a deploy and a record read after it would show the deploy as drift.
      if (canRead && this.releaseStates()(deployment) !== stateBefore(deployment)) continue;
      this.checks.set(keyOf(deployment), checkedOf(check, { deployment, at, version }));
      this.checksMade++;
    }
    const keys = new Set(this.deployments().map(keyOf));
    for (const key of this.checks.keys()) if (!keys.has(key)) this.checks.delete(key);
  }

  private deployments() {
    return this.source.fleet().deploymentsOn(this.id);
  }

  private staleSince() {
    return staleSince(this.source.fleet().find(CLUSTERS, this.id), this.source.now());
  }

  private releaseStates() {
    const { readable = [], corrupt = [] } = this.source.cluster(this.id).installed ?? {};
    const states = new Map(
      [...readable, ...corrupt].map((release) => [
        addressText(release),
        `${release.revision} ${"status" in release && release.status}`,
      ]),
    );
    return (deployment: BundleDeployment) =>
      states.size ? states.get(addressText(reportedRelease(deployment) ?? releaseOf(deployment))) : undefined;
  }

  private versions() {
    const releaseState = this.releaseStates();
    const route = `${this.source.cluster(this.id).state} ${this.staleSince()}`;
    return (deployment: BundleDeployment) =>
      [route, deployment.metadata.resourceVersion, releaseState(deployment)].join(" ");
  }
}
