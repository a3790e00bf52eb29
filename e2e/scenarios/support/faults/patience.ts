import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/base/errors";

/** Fleet and Kubernetes' controllers back off further with each outage, so this is far longer than any step takes. */
const PATIENCE_MS = 360_000;

/** Many rounds wait at once, and their polling must leave Holdfast room to work. */
const pauseAfter = (waitedMs) => Math.min(2_000, 200 + waitedMs / 3);

/** Repeats `attempt` until it gives something truthy. Any server may be down, so a throw only means "not yet". */
export async function patiently(what, attempt, patienceMs = PATIENCE_MS) {
  let failure = "";
  for (const began = Date.now(); Date.now() - began < patienceMs; await sleep(pauseAfter(Date.now() - began))) {
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      failure = `. The last failure: ${messageOf(error)}`;
    }
  }
  throw new Error(`Gave up waiting for ${what}${failure}`);
}

/** Repeats `step` until it does not throw. */
export const persistently = async (what, step) => (await patiently(what, async () => [await step()]))[0];
