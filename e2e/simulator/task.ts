import { DecisionTooLate } from "@/lib/admission/guard/decide";
import { InputError } from "@/lib/base/errors";
import { KubeError } from "@/lib/kube/errors";
import type { World } from "./world";

/** One piece of work of one process. It can pause, crash or fail at each call that it makes. */

export const MISHAPS = [
  "pauses before",
  "pauses after",
  "crashes before",
  "gets an error for",
  "loses the answer to",
  "times out, though it arrives later, on",
] as const;

export interface Actor {
  name: string;
  /** How often it moves, beside the others. */
  weight: number;
  /** Set if it goes on moving once the faults have stopped. */
  settles?: boolean;
  can?(world: World): unknown;
  /** For what takes one step. */
  act?(world: World): unknown;
  run?(task: Task): Promise<unknown>;
}

/** An actor starts its work, or goes on with it. With no mishap, it gets to the end. */
export interface Move {
  actor: Actor;
  mishap?: (typeof MISHAPS)[number];
  /** How many calls work before the mishap. */
  calls?: number;
}

export class Task {
  isOver = false;
  private mishap: Move["mishap"];
  private callsLeft = 0;
  private resume?: () => void;
  private endMove = () => {};

  constructor(readonly world: World) {}

  /** Resolves once the task has ended, paused or crashed. */
  move({ actor, mishap, calls = 0 }: Move) {
    this.mishap = mishap;
    this.callsLeft = calls;
    return new Promise<void>((resolve) => {
      this.endMove = resolve;
      const end = (error?: unknown) => {
        if (error && !(error instanceof KubeError || error instanceof DecisionTooLate || error instanceof InputError))
          this.world.breaks("nothing throws", String(error));
        this.isOver = true;
        this.endMove();
      };
      if (this.resume) this.resume();
      else actor.run?.(this).then(() => end(), end);
    });
  }

  private stop(isOver: boolean) {
    this.isOver = isOver;
    this.endMove();
    return new Promise<void>((resolve) => {
      this.resume = resolve;
    });
  }

  async call<T>(what: string, work: () => T): Promise<T> {
    const { world } = this;
    const mishap = this.callsLeft-- === 0 ? this.mishap : undefined;
    if (mishap) {
      world.count(mishap);
      world.trace?.push(`      ${mishap}: ${what}`);
      if (!mishap.startsWith("pauses")) world.happened.add("a fault");
    }
    if (mishap === "pauses before" || mishap === "crashes before") await this.stop(mishap === "crashes before");
    world.now++;
    if (mishap === "times out, though it arrives later, on") world.onTheirWay.push(work);
    else if (mishap !== "gets an error for") {
      const result = work();
      if (mishap === "pauses after") await this.stop(false);
      if (mishap !== "loses the answer to") return result;
    }
    throw new KubeError(0, "no answer");
  }
}
