import pLimit, { type LimitFunction } from "p-limit";
import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import { HttpError } from "../http-error";
import { LARGEST_MIB } from "../views/constants";

/** An open page asks again at each change, up to five times a second. */
const A_MINUTE = { GET: 6_000, POST: 300 };
const MOST_STREAMS = 50;

/** How much one user may ask of one replica. */
export class RateLimits {
  private readonly limiters = {
    GET: new RateLimiterMemory({ points: A_MINUTE.GET, duration: 60 }),
    POST: new RateLimiterMemory({ points: A_MINUTE.POST, duration: 60 }),
  };
  private readonly streams = new Map<string, number>();
  private readonly turns = new Map<string, LimitFunction>();

  async count(method: keyof typeof A_MINUTE, user: string) {
    await this.limiters[method].consume(user).catch(({ msBeforeNext }: RateLimiterRes) => {
      const seconds = Math.ceil(msBeforeNext / 1000);
      throw new HttpError(429, `One user can send ${A_MINUTE[method]} ${method}s a minute. Try again in ${seconds} s.`);
    });
  }

  /** A user's large bodies are read and answered one at a time, so that many of them cannot fill the memory. */
  async inTurn<T>(user: string, { headers }: Request, answer: () => Promise<T>): Promise<T> {
    if (Number(headers.get("content-length")) <= LARGEST_MIB.body * 2 ** 20) return answer();
    const turn = this.turns.get(user) ?? pLimit(1);
    this.turns.set(user, turn);
    return turn(() => answer().finally(() => turn.pendingCount || this.turns.delete(user)));
  }

  /** Returns what to call when the stream ends. */
  openStream(user: string) {
    const open = () => this.streams.get(user) ?? 0;
    if (open() >= MOST_STREAMS) throw new HttpError(429, `One user can have ${MOST_STREAMS} event streams open.`);
    this.streams.set(user, open() + 1);
    return () => void (open() > 1 ? this.streams.set(user, open() - 1) : this.streams.delete(user));
  }
}
