import pThrottle from "p-throttle";
import { staleSince } from "@/lib/fleet/agent";
import { releaseOf, reportedRelease } from "@/lib/fleet/release-name";
import { type BundleDeployment, CLUSTERS, FLEET_LISTS } from "@/lib/fleet/types";
import { addressText, idOf } from "@/lib/kube/object";
import type { Source } from "@/lib/store/source";
import { type Check, checkDeployment, checkFromStatus, subjectOf } from "./check";

export interface Pace {
  /** The most requests that checks send to one cluster in any `windowMs`. */
  requests: number;
  windowMs: number;
  /** Nothing tells of an edit that Fleet does not see, so everything is checked again this often. */
  renewMs: number;
}

export const PACE: Pace = { requests: 300, windowMs: 60_000, renewMs: 5 * 60_000 };

/** A failure may be a passing one. */
const RETRY_MS = 30_000;

export interface Checked extends Check {
  deployment: BundleDeployment;
  /** When it began. */
  at: number;
  /** Changes when the deployment, its release or the route to them does. */
  version: string;
}

/** The latest check of each deployment on one cluster. */
export class ClusterSurvey {
  private readonly checks = new Map<string, Checked>();
  private readonly spend: () => Promise<void>;
  private blindness?: string;
  /** A check that began before this will not do. */
  notBefore = 0;

  constructor(
    readonly id: string,
    private readonly source: Source,
    private readonly pace: Pace,
  ) {
    this.spend = pThrottle({ limit: pace.requests, interval: pace.windowMs, strict: true })(async () => {});
  }

  /** Of the deployments that exist now. */
  checked(): Checked[] {
    return this.deployments().flatMap((deployment) => this.checks.get(idOf(deployment)) ?? []);
  }

  /** Whether some deployment has no check to show yet, or none since one was asked for. */
  isAwaited() {
    return this.deployments().some((deployment) => (this.checks.get(idOf(deployment))?.at ?? -1) < this.notBefore);
  }

  /** Why none of it can be checked, if so. */
  problem(): string | undefined {
    const { state, problem } = this.source.cluster(this.id);
    const cause = state === "unread" ? problem : this.blindness;
    if (!cause || !this.deployments().length) return undefined;
    const stale = this.staleSince();
    const isCut = this.deployments().some(({ status }) => (status?.modifiedStatus?.length ?? 0) >= FLEET_LISTS);
    const status = stale ? `Fleet's status of it is stale since ${stale}` : "Only what Fleet reports is known";
    return `${cause}. ${status}${isCut ? `, and it lists at most ${FLEET_LISTS} objects of a bundle` : ""}.`;
  }

  due(): BundleDeployment[] {
    if (this.source.cluster(this.id).state === "connecting") return [];
    const versionOf = this.versions();
    const now = Date.now();
    return this.deployments().filter((deployment) => {
      const check = this.checks.get(idOf(deployment));
      if (!check || check.version !== versionOf(deployment) || check.at < this.notBefore) return true;
      const hasFailed = check.problem || (check.objects > 0 && check.findings.some(({ liveKnown }) => !liveKnown));
      return now - check.at > (hasFailed ? Math.min(RETRY_MS, this.pace.renewMs) : this.pace.renewMs);
    });
  }

  /** Checks what is due. Never rejects. */
  async check() {
    const [at, due, versionOf, stateBefore] = [Date.now(), this.due(), this.versions(), this.releaseStates()];
    const access = this.source.cluster(this.id);
    const reader = access.state === "read" ? access.reader?.(this.spend) : undefined;
    this.blindness = reader?.blindness;
    for (const deployment of due) {
      const version = versionOf(deployment);
      const canRead = reader && !reader.blindness && access.state === "read";
      const subject = subjectOf(this.source, deployment);
      const check = canRead ? await checkDeployment(reader, subject) : checkFromStatus(subject);
      // Objects read before a deploy and a record read after it would show the deploy as drift.
      if (canRead && this.releaseStates()(deployment) !== stateBefore(deployment)) continue;
      this.checks.set(idOf(deployment), { ...check, deployment, at, version });
    }
    const ids = new Set(this.deployments().map(idOf));
    for (const id of this.checks.keys()) if (!ids.has(id)) this.checks.delete(id);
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
      states.get(addressText(reportedRelease(deployment) ?? releaseOf(deployment)));
  }

  private versions() {
    const releaseState = this.releaseStates();
    const route = `${this.source.cluster(this.id).state} ${this.staleSince()}`;
    return (deployment: BundleDeployment) =>
      `${route} ${deployment.metadata.resourceVersion} ${releaseState(deployment)}`;
  }
}
