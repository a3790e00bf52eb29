import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "./errors";

export interface Stoppable {
  stop(): Promise<void>;
}

/** Runs a step now and after each pause. A failure is reported once for as long as it lasts. */
export function repeat(pauseMs: number, step: () => Promise<unknown>, report: (failure: string) => void): Stoppable {
  const stopping = new AbortController();
  async function run() {
    let last: string | undefined;
    while (!stopping.signal.aborted) {
      const failure = await step().then(() => undefined, messageOf);
      if (failure && failure !== last) report(failure);
      last = failure;
      await sleep(pauseMs, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }
  const running = run();
  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
}
