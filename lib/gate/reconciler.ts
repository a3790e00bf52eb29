import type { BundleDeployment } from "@/lib/fleet/types";
import { HOLDS, type Hold, isOpen } from "@/lib/holds/records";
import { isTerminating, type KubeObject } from "@/lib/kube/object";
import { oncePer } from "@/lib/memo";
import { digest } from "@/lib/plan/coverage";
import { clustersOf } from "@/lib/plan/scope";
import { scopeOfHold } from "./assess";
import type { Burst } from "./burst";
import type { GateContext } from "./context";
import { CopySweeper } from "./copies/sweeper";
import { policyInputsOf } from "./grounds";
import {
  coveringClearance,
  heldObject,
  isForDeployment,
  openHoldsByUid,
  type Records,
  standingDecision,
} from "./holds";
import { Housekeeping } from "./housekeeping";
import { inheritanceInputsOf } from "./inherited-approval";
import { judge } from "./judge";
import { isKeepOverdue } from "./keep";
import { Rounds } from "./rounds";
import { Tasks } from "./tasks";
import { tend } from "./tend";
import { UpgradeSweeper } from "./upgrades/sweeper";
import { isRegistered, recordsIn, recordsProblem, upgradeRecordsProblem } from "./watched";

const TICK_MS = 1_000;
const REPLAN_MS = 5 * 60_000;
const PARALLEL_PAUSES = 8;
const PARALLEL_PLANS = 8;

const releasesOf = oncePer((deployments: BundleDeployment[]) =>
  digest(deployments.map(({ status }) => status?.release)),
);

/**
 * Follows the webhook: pauses what is held, plans it, and carries out decisions. It works from the stored state alone,
 * so it can be killed at any step.
 */
export class Reconciler {
  private readonly tasks: Tasks;
  private readonly upgrades: UpgradeSweeper;
  private readonly copies: CopySweeper;
  private readonly judged = new Map<string, { inputs: string; at: number }>();
  private readonly rounds: Rounds<string>[];
  private readonly housekeeping: Housekeeping;
  private readonly timer = setInterval(() => this.sweep(), TICK_MS);
  private readonly unsubscribe: () => void;

  constructor(
    private readonly context: GateContext,
    private readonly burst: Burst,
  ) {
    this.tasks = new Tasks(context);
    this.upgrades = new UpgradeSweeper(context, this.tasks);
    this.copies = new CopySweeper(context, this.tasks);
    this.housekeeping = new Housekeeping(context, burst);
    this.rounds = [
      this.roundsOf("tending", PARALLEL_PAUSES, (hold, records) => tend(context, hold, records)),
      this.roundsOf("planning", PARALLEL_PLANS, (hold, records) => this.judgeIfChanged(hold, records)),
    ];
    this.unsubscribe = context.source.subscribe(() => this.sweep());
  }

  async stop() {
    clearInterval(this.timer);
    this.unsubscribe();
    this.copies.stop();
    await Promise.all(this.rounds.map((rounds) => rounds.stop()));
    await this.tasks.finished();
  }

  private canSee() {
    const { source } = this.context;
    return source.sync().state === "live" && !recordsProblem(source);
  }

  private sweep() {
    const { source } = this.context;
    if (!this.canSee() || this.burst.isUnderWay) return;
    const records = recordsIn(source);
    if (!upgradeRecordsProblem(source)) this.upgrades.sweep(records);
    this.copies.sweep();
    if (!isRegistered(source)) return;
    const held = openHoldsByUid(records.holds);
    for (const uid of this.judged.keys()) if (!held.has(uid)) this.judged.delete(uid);
    this.tasks.once("housekeeping", () => this.housekeeping.run(records.holds));
    for (const rounds of this.rounds) rounds.ask();
  }

  /** A round can be long, so each step starts from the hold and the records as they are by then. */
  private roundsOf(doing: string, places: number, step: (hold: Hold, records: Records) => Promise<unknown>) {
    const { source } = this.context;
    const names = () =>
      source
        .all(HOLDS)
        .filter(isOpen)
        .map(({ metadata }) => metadata.name);
    const begin = (name: string) => {
      const hold = source.seen(HOLDS, name);
      if (!isOpen(hold) || !this.canSee() || !isRegistered(source)) return undefined;
      return this.tasks.once(`${doing} ${name}`, () => this.tasks.reporting(hold, () => step(hold, recordsIn(source))));
    };
    return new Rounds(names, begin, places);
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
      policyInputsOf(hold, records, now),
      coveringClearance(records, hold.spec.target.uid, "approval", now)?.decision,
      inheritanceInputsOf(source.fleet(), hold, object, records),
      accesses.map(({ revision }) => revision),
      clusters.map((cluster) => releasesOf(source.fleet().deploymentsOn(cluster))),
      [...scope.objects, ...scope.deployments].map(progress),
    ]);
  }
}
