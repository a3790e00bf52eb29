import { Counter, Gauge } from "prom-client";
import { type Group, present, unique } from "@/lib/base/collections";
import { nowText } from "@/lib/base/time";
import { momentIn, recordsIn, upgradeRecordsProblem } from "@/lib/cluster/gate-records";
import { trialIn } from "@/lib/cluster/trial";
import { DRIFT_ACTIONS } from "@/lib/drift/actions";
import { hasStatus, ignoring } from "@/lib/kube/errors";
import { AuditLog } from "./audit-log";
import { Backlog } from "./backlog";
import type { ReportingContext } from "./context";
import { batchesOf, entryOf, lineOf, rowOf } from "./entries";
import type { Fact } from "./facts";
import { openHolds, pathOf } from "./open-holds";
import { type PolicyEntry, PolicyWatch, trialFacts } from "./policies";
import { type Entry, entryName } from "./records";
import {
  expireAttempts,
  expireDriftActions,
  expiredEntries,
  expireNotifications,
  expireRecords,
  passesSince,
  type Stored,
} from "./retention";

const DAY_MS = 24 * 3600_000;

/** Writes the audit log from the stored state, and enforces its retention. */
export class Recorder {
  private readonly backlog = new Backlog((fact) => this.isWanted(fact));
  private readonly watch: PolicyWatch;
  /** When each recorded event happened, by its key. */
  private readonly recorded = new Map<string, string>();
  private readonly policies = new Map<string, PolicyEntry>();
  private readonly written: Counter;
  private auditLog?: AuditLog<Stored>;
  private cutoff: string;
  private passesSince = "";

  constructor(
    private readonly context: ReportingContext,
    private readonly retentionDays: number,
  ) {
    const { backlog } = this;
    const { registers } = context;
    this.cutoff = this.cutoffNow();
    this.watch = new PolicyWatch(context.client, (fact) => backlog.add(fact));
    this.written = new Counter({ name: "holdfast_audit_entries_total", help: "Audit entries written", registers });
    new Gauge({
      name: "holdfast_audit_backlog",
      help: "Events that are due in the audit log and not yet written",
      registers,
      collect() {
        this.set(backlog.ready(Date.now()).length);
      },
    });
  }

  observe() {
    const { source, guards, points } = this.context;
    if (source.sync().state !== "live") return;
    this.backlog.observe(source.fleet(), recordsIn(source), guards.attempts());
    this.backlog.observePoints(points.all());
    this.backlog.observeDriftActions(source.all(DRIFT_ACTIONS));
    const trial = trialIn(source);
    for (const fact of trial ? trialFacts(trial) : []) this.backlog.add(fact);
  }

  async write() {
    const { source, guards } = this.context;
    this.observe();
    this.watch.followGuards(guards, source.fleet().clusterIds());
    if (!(await this.open())) return;
    for (const fact of present(await Promise.all([...this.policies.values()].map((it) => this.watch.deletionOf(it)))))
      this.backlog.add(fact);
    await this.record(this.backlog.due(Date.now()));
  }

  /** What is left stays in the stored state, for the next gate. */
  async writeRest() {
    if (this.auditLog) await this.record(this.backlog.ready(Date.now()));
  }

  close() {
    this.watch.stop();
  }

  /** Says whether it could. */
  async expire(): Promise<boolean> {
    const { source, signal } = this.context;
    if (!this.auditLog || source.sync().state !== "live" || upgradeRecordsProblem(source)) return false;
    for await (const _ of this.expiring(this.auditLog)) if (signal.aborted) break;
    return true;
  }

  /** Pauses after each deletion. */
  private async *expiring(auditLog: AuditLog<Stored>) {
    const { client, source, guards } = this.context;
    const cutoff = this.cutoffNow();
    this.cutoff = cutoff;
    await auditLog.catchUp();
    // The next change of a policy is told from its last entry.
    const inForce = [...this.policies.values()].filter(({ policy }) => policy.after !== undefined);
    const needed = new Set(inForce.map(({ sequence }) => sequence));
    for (const { sequence } of expiredEntries([...auditLog.entries.values()], cutoff, needed))
      yield await auditLog.remove(sequence);
    this.passesSince = passesSince([...auditLog.entries.values()]);
    for (const [key, at] of this.recorded) if (at && at < cutoff) this.recorded.delete(key);
    const named = [...auditLog.entries.values()].flatMap(({ planSets }) => planSets);
    yield* expireRecords(client, momentIn(source), named, cutoff);
    yield* expireDriftActions(client, source.all(DRIFT_ACTIONS), cutoff);
    // Asking the guards starts watches, which must not outlive a stop.
    yield;
    await guards.settled();
    const open = openHolds(source, guards.attempts()).flatMap(({ about, cause }) =>
      cause ? pathOf(about, cause) : [],
    );
    yield* expireNotifications(client, new Set(open), cutoff);
    yield* expireAttempts(this.context, cutoff);
  }

  private cutoffNow() {
    return new Date(Date.now() - this.retentionDays * DAY_MS).toISOString();
  }

  private isWanted({ item, kind, policy }: Fact) {
    const isTooOld = item.at < this.cutoff || (kind === "passed" && item.at <= this.passesSince);
    return !this.recorded.has(item.key) && (policy !== undefined || !isTooOld);
  }

  private async open() {
    if (this.auditLog) return true;
    this.auditLog = await AuditLog.open(this.context.client, (entry) => this.note(entry)).catch(ignoring(404));
    this.passesSince = passesSince([...(this.auditLog?.entries.values() ?? [])]);
    return this.auditLog !== undefined;
  }

  private note({ sequence, at, recordedAt, kind, workspaces, policy, items }: Entry): Stored {
    // A policy's version is current for as long as it lasts, so it is never forgotten.
    for (const item of items) this.recorded.set(item.key, policy ? "" : item.at);
    if (policy) this.policies.set(policy.uid, { sequence, workspaces, policy, cluster: items[0]?.clusters[0] });
    return { sequence, at, recordedAt, kind, planSets: unique(present(items.map(({ planSet }) => planSet))) };
  }

  /** One batch that cannot be stored does not keep back the others. */
  private async record(facts: Fact[]) {
    const failures: unknown[] = [];
    for (const batch of batchesOf(facts)) {
      if (this.context.signal.aborted) break;
      await this.append(batch).catch((error) => {
        if (hasStatus(error, 0, 401, 403, 404, 429)) throw error;
        failures.push(error);
      });
    }
    if (failures.length) throw failures[0];
  }

  private async append(batch: Fact[]) {
    const { plans, log } = this.context;
    for (;;) {
      const [first, ...rest] = batch.filter((fact) => this.isWanted(fact));
      if (!first || !this.auditLog) return;
      const policy = first.policy && { ...first.policy, before: this.policies.get(first.policy.uid)?.policy.after };
      const facts: Group<Fact> = await plans.preserve([{ ...first, policy }, ...rest]);
      // Enforcing the retention reads the entries of other gates too.
      if (!facts.every((fact) => this.isWanted(fact))) continue;
      const entry = await this.auditLog.append((sequence) => entryOf(facts, sequence, nowText()));
      if (!entry) continue;
      const row = rowOf(entry);
      this.written.inc();
      return log(lineOf(row), { audit: { name: entryName(entry.sequence), ...row, decision: entry.decision, policy } });
    }
  }
}
