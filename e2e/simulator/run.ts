import { KubeError } from "@/lib/kube/errors";
import { unfinished } from "./invariants/ending";
import type { History } from "./invariants/history";
import { checkNoneRetained, checkRestored } from "./invariants/recovery";
import { watchInvariants } from "./invariants/watch";
import type { Scene } from "./scenes";
import { DAY_MS, oldPoint, SWAPPING } from "./storage";
import { type Actor, type Move, Task } from "./task";
import { World } from "./world";

/** Runs one schedule: its moves, and then, with no more faults, whatever it takes for each hold to end. */

export interface Schedule {
  scene: Scene;
  moves: Move[];
}

/** In all far less than an approval lasts, so that none can end by growing old. */
const SECONDS_BEFORE_ROUNDS = [0, 0, 0, 36, 36, 36, 36, 70, 0, 0, 660, 0, 36, 36, 0, 0];

const LONG_AFTER_MS = 100 * DAY_MS;

let current: World;

/** The product asks `Date` for the time. Most errors are expected here, and their stacks would take most of the time. */
export async function withSimulatedClock<T>(work: () => Promise<T>) {
  const real = { Date, limit: Error.stackTraceLimit };
  globalThis.Date = class extends Date {
    constructor(time = current.now) {
      super(time);
    }
    static now = () => current.now;
  } as DateConstructor;
  Error.stackTraceLimit = 0;
  try {
    return await work();
  } finally {
    globalThis.Date = real.Date;
    Error.stackTraceLimit = real.limit;
  }
}

export class Run {
  readonly world: World;
  private readonly history: History;
  private readonly paused = new Map<Actor, Task>();

  constructor(
    private readonly scene: Scene,
    counts: Record<string, number> = {},
    trace?: string[],
  ) {
    this.world = current = new World(counts, trace);
    for (const object of scene.objects) this.world.write(object);
    this.history = watchInvariants(this.world);
  }

  isPaused = (actor: Actor) => this.paused.has(actor);
  canMove = (actor: Actor) => this.paused.has(actor) || !actor.can || actor.can(this.world);

  async move(move: Move) {
    const { world, paused } = this;
    const { actor } = move;
    world.now++;
    world.trace?.push(paused.has(actor) ? `  (goes on) ${actor.name}` : `  ${actor.name}`);
    try {
      actor.act?.(world);
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
    }
    if (!actor.run) return;
    const task = paused.get(actor) ?? new Task(world);
    await task.move(move);
    if (task.isOver) paused.delete(actor);
    else paused.set(actor, task);
  }

  async settle() {
    const { world } = this;
    if ((await this.settleHolds()) || !world.hasStorage) return world.broken;
    await this.round();
    const isInterrupted = oldPoint(world)?.status.phase === "Restoring";
    if (isInterrupted && world.happened.has("deleted the claim")) {
      await this.move({ actor: SWAPPING });
      checkRestored(world);
    }
    // The first wait can end an approval that kept a policy from letting the deletion through, which makes a new point.
    for (let waits = 0; waits < 2; waits++) {
      world.now += LONG_AFTER_MS;
      for (let rounds = 0; rounds < 3; rounds++) await this.round();
    }
    checkNoneRetained(world);
    return world.broken;
  }

  private async round() {
    for (const actor of this.scene.actors)
      if (actor.settles && !this.world.broken && this.canMove(actor)) await this.move({ actor });
  }

  private async settleHolds() {
    const { world, history } = this;
    if (world.broken) return world.broken;
    world.trace?.push("  The faults stop.");
    world.lagging.clear();
    world.isReachable = true;
    for (const actor of [...this.paused.keys()]) await this.move({ actor });
    for (const seconds of SECONDS_BEFORE_ROUNDS) {
      if (world.broken || !(world.onTheirWay.length || unfinished(history))) return world.broken;
      world.now += seconds * 1000;
      await this.round();
    }
    const left = unfinished(history);
    if (left) world.breaks("every decided hold ends", left);
    return world.broken;
  }
}

/** A move that is not possible by its turn is left out, so any part of a schedule is one too. */
export async function replay({ scene, moves }: Schedule, trace?: string[]) {
  const run = new Run(scene, {}, trace);
  for (const move of moves) if (!run.world.broken && run.canMove(move.actor)) await run.move(move);
  return run.settle();
}
