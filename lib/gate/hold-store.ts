import { HOLDS, type Hold, type HoldEvent, type HoldStatus, holdName, holdTypeOf, isOpen } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring, retryingConflicts } from "@/lib/kube/errors";
import { isGoing, type Target } from "@/lib/kube/object";
import { nowText } from "@/lib/webhook/group";
import { openedHold, withEvent } from "./holds";

const ASKED_AGAIN_MS = 60_000;

/** Every write is conditional on what was read, so any number of gates can share the holds. */
export class HoldStore {
  constructor(private readonly client: KubeClient) {}

  find(kind: string, uid: string | undefined) {
    return this.client.find(HOLDS, { name: holdName(kind, uid) });
  }

  record(target: Target, requestedBy: string) {
    return retryingConflicts(async () => {
      const earlier = await this.find(target.kind, target.uid);
      if (!earlier) return this.client.create(HOLDS, openedHold(undefined, target, requestedBy, nowText()));
      if (!isOpen(earlier)) {
        // A slow replica can get a request after another has let the object go.
        if (isGoing(target, await this.client.find(target, target))) return earlier;
        return this.client.update(HOLDS, openedHold(earlier, target, requestedBy, nowText()));
      }
      if (Date.now() - Date.parse(earlier.status.askedAt) < ASKED_AGAIN_MS) return earlier;
      return this.client.update(HOLDS, { ...earlier, status: { ...earlier.status, askedAt: nowText() } });
    });
  }

  /** For a refusal that was sent some time ago. Another replica may have stored the hold since, and seen the object go. */
  async recordLate(target: Target, requestedBy: string) {
    if (await this.client.create(HOLDS, openedHold(undefined, target, requestedBy, nowText())).catch(ignoring(409)))
      return;
    if ((await this.find(target.kind, target.uid))?.status.phase === "Withdrawn")
      await this.record(target, requestedBy);
  }

  /** Changes a hold unless it has left the episode or the phase that the caller saw. Says whether it still is there. */
  change(seen: Hold, edit: (status: HoldStatus) => HoldStatus) {
    const type = holdTypeOf(seen);
    return retryingConflicts(async () => {
      const hold = await this.client.find(type, seen.metadata);
      if (hold?.status.episode !== seen.status.episode || hold.status.phase !== seen.status.phase) return undefined;
      return this.client.update(type, { ...hold, status: edit(hold.status) });
    });
  }

  move(seen: Hold, changes: Partial<HoldStatus>, event: Omit<HoldEvent, "at">) {
    return this.change(seen, (status) => withEvent({ ...status, ...changes }, { ...event, at: nowText() }));
  }
}
