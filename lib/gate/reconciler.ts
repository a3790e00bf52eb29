import pLimit from "p-limit";
import type { BundleDeployment } from "@/lib/fleet/types";
import { hasStatus, messageOf } from "@/lib/kube/errors";
import { isTerminating, type KubeObject } from "@/lib/kube/object";
import { clustersOf } from "@/lib/plan/scope";
import { scopeOfHold } from "./assess";
import type { GateContext } from "./context";
import { nowText } from "./hold-store";
import {
  coveringClearance,
  heldObject,
  isForDeployment,
  openHoldsByUid,
  type Records,
  standingDecision,
} from "./holds";
import { Housekeeping } from "./housekeeping";
import { judge } from "./judge";
import { isKeepOverdue } from "./keep";
import type { Hold } from "./records";
import { tend } from "./tend";
import { isRegistered, recordsIn, recordsProblem } from "./watched";

const TICK_MS = 1_000;
const REPLAN_MS = 5 * 60_000;
const AFTER_FAILURE_MS = 5_000;
const PARALLEL_WRITES = 16;

/**
 * Follows the webhook: pauses what is held, plans it, and carries out decisions. It works from the stored state alone,
 * so it can be killed at any step.
 */
export class Reconciler {
  private readonly running = new Map<string, Promise<void>>();
  private readonly failedAt = new Map<string, number>();
  private readonly judged = new Map<string, { inputs: string; at: number }>();
  private readonly limit = pLimit(PARALLEL_WRITES);
  private readonly housekeeping: Housekeeping;
  private readonly timer = setInterval(() => this.sweep(), TICK_MS);
  private readonly unsubscribe: () => void;

  constructor(private readonly context: GateContext) {
    this.housekeeping = new Housekeeping(context);
    this.unsubscribe = context.source.subscribe(() => this.sweep());
  }

  async stop() {
    clearInterval(this.timer);
    this.unsubscribe();
    await Promise.all(this.running.values());
  }

  private sweep() {
    const { source } = this.context;
    if (source.sync().state !== "live" || recordsProblem(source) || !isRegistered(source)) return;
    const records = recordsIn(source);
    const held = openHoldsByUid(records.holds);
    for (const uid of this.judged.keys()) if (!held.has(uid)) this.judged.delete(uid);
    this.once("housekeeping", () => this.housekeeping.run(records.holds));
    for (const hold of held.values()) {
      const { name } = hold.metadata;
      this.once(`tending ${name}`, () =>
        this.limit(() => this.reporting(hold, () => tend(this.context, hold, records))),
      );
      this.once(`planning ${name}`, () => this.reporting(hold, () => this.judgeIfChanged(hold, records)));
    }
  }

  /** An admin who waits on a hold does not read the gate's log, so a failure goes on the hold too. */
  private async reporting(hold: Hold, step: () => Promise<unknown>) {
    try {
      await step();
    } catch (error) {
      const failure = { text: `The gate failed, and will try again. ${messageOf(error)}`, at: nowText() };
      if (!hasStatus(error, 409))
        await this.context.holds.change(hold, (status) => ({ ...status, failure })).catch(() => {});
      throw error;
    }
  }

  private async judgeIfChanged(hold: Hold, records: Records) {
    const { uid } = hold.spec.target;
    const object = heldObject(this.context.source.fleet(), hold);
    if (!object || isTerminating(object) || (isForDeployment(hold) && !hold.status.paused)) return;
    const inputs = this.inputsOf(hold, object, records);
    const last = this.judged.get(uid);
    if (inputs === undefined || (last?.inputs === inputs && Date.now() - last.at < REPLAN_MS)) return;
    const isDone = (await judge(this.context, hold, object, records)) !== false;
    // What is not done is tried again at the next tick, and no sooner.
    this.judged.set(uid, { inputs, at: isDone ? Date.now() : Date.now() - REPLAN_MS + TICK_MS });
  }

  /** All that can change a verdict, short of reading a whole cluster. Absent while a cluster is still connecting. */
  private inputsOf(hold: Hold, object: KubeObject, records: Records) {
    const { source } = this.context;
    const now = Date.now();
    const scope = scopeOfHold(source.fleet(), hold, object);
    const clusters = clustersOf(source.fleet(), scope);
    const accesses = clusters.map((cluster) => source.cluster(cluster));
    if (accesses.some(({ state }) => state === "connecting")) return undefined;
    const progress = ({ metadata, status }: BundleDeployment) => [
      metadata.uid,
      metadata.generation,
      status?.appliedDeploymentID,
      status?.release,
    ];
    return JSON.stringify([
      [hold.status.episode, hold.status.phase, hold.status.seenUntargeted, isKeepOverdue(hold, now)],
      standingDecision(hold, records, now)?.spec.sequence,
      coveringClearance(records, hold.spec.target.uid, "approval", now)?.decision,
      accesses.map(({ revision }) => revision),
      clusters.flatMap((cluster) => source.fleet().deploymentsOn(cluster)).map(({ status }) => status?.release),
      [...scope.objects, ...scope.deployments].map(progress),
    ]);
  }

  /** Runs a task unless it is running already, or has just failed. */
  private once(name: string, task: () => Promise<unknown>) {
    if (this.running.has(name) || Date.now() - (this.failedAt.get(name) ?? 0) < AFTER_FAILURE_MS) return;
    this.failedAt.delete(name);
    const run = async () => {
      try {
        await task();
      } catch (error) {
        // A conflict means that something has changed, and that change starts the next sweep.
        if (hasStatus(error, 409)) return;
        this.failedAt.set(name, Date.now());
        this.context.log(`Failed at ${name}, and will try again: ${messageOf(error)}`);
      }
    };
    this.running.set(
      name,
      run().finally(() => this.running.delete(name)),
    );
  }
}
