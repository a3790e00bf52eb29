import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { Interrupted, RenderFailure } from "./limits";

/** Long enough that the clusters which share an input do not each wait for the same limit. */
const INTERRUPTION_MS = 30_000;
const SMALLEST_ENTRY = 4096;

export const digest = (value: unknown) => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** Does each piece of work once, also when it is asked for again before it is done. Failures are remembered too. */
export class Memo<T> {
  private readonly running = new Map<string, Promise<T>>();
  private readonly done: LRUCache<string, Promise<T>>;

  constructor(
    bytes: number,
    private readonly sizeOf: (result: T) => number,
  ) {
    this.done = new LRUCache({ maxSize: Math.ceil(bytes) });
  }

  get(input: unknown, work: () => Promise<T>): Promise<T> {
    const key = digest(input);
    const known = this.done.get(key) ?? this.running.get(key);
    if (known) return known;
    const result = work();
    this.running.set(key, result);
    const settle = (size: number, ttl?: number) => {
      this.running.delete(key);
      this.done.set(key, result, { size: size + SMALLEST_ENTRY, ttl });
    };
    result.then(
      (value) => settle(this.sizeOf(value)),
      (error) => {
        const isLasting = error instanceof RenderFailure && !(error instanceof Interrupted);
        settle(isLasting ? error.quote.length : 0, isLasting ? undefined : INTERRUPTION_MS);
      },
    );
    return result;
  }
}
