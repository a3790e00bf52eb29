import { READING_LIFETIME_MS } from "./settled";

/** Work that takes less is done again at every change. */
const SLIGHT_MS = 20;
const REST_PER_WORK = 8;
const LONGEST_REST_MS = 600;

/** What is pending, worked out when it is asked for and something has changed. */
export class LazyValue<T> {
  private memo?: { value: T; at: number };
  private restsUntil = 0;
  private deferred?: NodeJS.Timeout;

  /** With `onChange`, someone is told of each change, so a costly value may lag for a moment, and leave time for pages. */
  constructor(
    private readonly compute: (now: number) => T,
    private readonly onChange?: () => void,
  ) {}

  get(): T {
    const now = Date.now();
    if (this.memo && now - this.memo.at <= READING_LIFETIME_MS / 3) return this.memo.value;
    const value = this.compute(now);
    const workMs = Date.now() - now;
    this.memo = { value, at: now };
    this.restsUntil = workMs < SLIGHT_MS ? 0 : Date.now() + Math.min(LONGEST_REST_MS, REST_PER_WORK * workMs);
    return value;
  }

  /** For a command, which asks only once. */
  withoutLag(): T {
    if (this.deferred) this.forget();
    return this.get();
  }

  readonly changed = () => {
    const restMs = this.onChange ? this.restsUntil - Date.now() : 0;
    if (restMs > 0) this.deferred ??= setTimeout(() => this.forget(), restMs).unref();
    else this.forget();
  };

  private forget() {
    clearTimeout(this.deferred);
    this.deferred = undefined;
    this.memo = undefined;
    this.onChange?.();
  }
}
