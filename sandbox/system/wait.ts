import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/base/errors";

const POLL_MS = 100;
const LIMIT_MS = 120_000;

/** Polls until `check` gives something truthy. A check that throws has not passed yet. */
export async function until<T>(what: string, check: () => Promise<T> | T, signal?: AbortSignal) {
  const deadline = Date.now() + LIMIT_MS;
  let lastFailure = "";
  while (Date.now() < deadline) {
    signal?.throwIfAborted();
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      lastFailure = `: ${messageOf(error)}`;
    }
    await sleep(POLL_MS);
  }
  throw new Error(`Gave up waiting for ${what}${lastFailure}`);
}
