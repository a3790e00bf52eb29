import { setTimeout as sleep } from "node:timers/promises";
import { present, someOf } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import { DAY_MS } from "@/lib/base/time";
import { timeOf } from "@/lib/holds/phases";
import { canBeRestored, RECOVERY_POINTS, type RecoveryPoint, withPointEvent } from "@/lib/holds/recovery-points";
import { planRestore, type RestoreStep, revisionOfRestore } from "@/lib/holds/restore-plan";
import type { KubeClient } from "@/lib/kube/client";
import type { KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { VOLUMES } from "@/lib/kube/resources";
import { maskedShapes } from "@/lib/masking/text";
import { described } from "@/lib/plan/object-outcomes";
import { uninstallingRecord } from "../guard/releases";
import { changePoint, type Signature } from "./end";
import { readLive } from "./objects";
import { loadObjects } from "./parts";
import { RestoreRound } from "./restore-round";
import { stopPodsOn, swap } from "./swap";

/** Restores a point. Each round works from the cluster as it is, so a restore that was interrupted can be run again. */

const BETWEEN_ROUNDS_MS = 500;
const WAITS_UP_TO_MS = 3 * 60_000;

export interface RestorePlan {
  point: RecoveryPoint;
  steps: RestoreStep[];
  revision: string;
  /** Why it cannot be restored now. */
  obstacle?: string;
}

export interface RestoreRequest extends Signature {
  /** The days for which what a swap replaces is kept. Absent unless the swaps were agreed to. */
  swapKeptDays?: number;
  pause?: (ms: number) => Promise<unknown>;
}

async function stepsNow(client: KubeClient, point: RecoveryPoint, saved: KubeObject[]) {
  const volumes = present(
    await Promise.all(point.status.volumes.map((volume) => client.find(VOLUMES, { name: volume.name }))),
  );
  return planRestore(point, saved, {
    objects: new Map((await readLive(client, saved)).map((object) => [objectKey(object), object])),
    volumes: new Map(volumes.map((volume) => [volume.metadata.name, volume])),
  });
}

async function obstacleOf(client: KubeClient, { spec, status }: RecoveryPoint, steps: RestoreStep[]) {
  const [namespace, name] = spec.release.split("/");
  if (name && (await uninstallingRecord(client, { namespace, name })))
    return `Helm has not finished uninstalling ${spec.release}, and would delete what is restored.`;
  const hasWork = steps.some(({ action }) => action !== "leave" && action !== "lost") || status.phase === "Restoring";
  return hasWork ? undefined : "There is nothing to restore.";
}

export async function readRestorePlan(client: KubeClient, name: string): Promise<RestorePlan> {
  const point = await client.find(RECOVERY_POINTS, { name });
  if (!point || !canBeRestored(point)) throw new InputError(`The recovery point ${name} has ended.`);
  const steps = await stepsNow(client, point, await loadObjects(client, point));
  return { point, steps, revision: revisionOfRestore(steps), obstacle: await obstacleOf(client, point, steps) };
}

async function carryOut(client: KubeClient, { point, steps: shown }: RestorePlan, request: RestoreRequest) {
  const { pause = sleep, swapKeptDays } = request;
  const saved = shown.map((step) => step.saved);
  if (swapKeptDays) await swap(client, point, shown, { ...request, days: swapKeptDays });
  for (const deadline = Date.now() + WAITS_UP_TO_MS; ; await pause(BETWEEN_ROUNDS_MS)) {
    const steps = await stepsNow(client, point, saved);
    await stopPodsOn(client, steps);
    const awaited = await new RestoreRound(client, point.metadata.name, steps).run();
    if (!awaited.length) return steps;
    if (Date.now() > deadline) throw new Error(`It gave up waiting for ${someOf(awaited)}`);
  }
}

function outcomeOf(steps: RestoreStep[]) {
  const named = (wanted: string) =>
    someOf(steps.flatMap(({ action, saved }) => (action === wanted ? described(saved) : [])));
  const [lost, inTheWay] = [named("lost"), named("swap")];
  return present([lost && `${lost} could not be restored`, inTheWay && `Only a swap can restore ${inTheWay}`]).join(
    ". ",
  );
}

/**
 * Stores that the restore has begun, which keeps the point from ending for a day. `finished` then gives the point with the
 * outcome as its last event.
 */
export async function startRestore(client: KubeClient, plan: RestorePlan, request: RestoreRequest) {
  const { name } = plan.point.metadata;
  const { by, reason, swapKeptDays } = request;
  if (plan.obstacle) throw new InputError(plan.obstacle);
  const swapped = swapKeptDays
    ? plan.steps.filter(({ action }) => action === "swap").map(({ saved }) => described(saved))
    : [];
  await changePoint(client, name, (point) => {
    const expires = timeOf(Math.max(Date.parse(point.status.expires), Date.now() + DAY_MS));
    const text = swapped.length ? `${reason} (with a swap of ${someOf(swapped)})` : reason;
    return withPointEvent(point, { phase: "Restoring", expires }, { kind: "restore-started", by, text }, Date.now());
  });
  const finished = carryOut(client, plan, request)
    .then(outcomeOf, (error) => maskedShapes(messageOf(error)))
    .then((trouble) =>
      changePoint(client, name, (point) =>
        trouble
          ? withPointEvent(point, { phase: "Ready" }, { kind: "restore-stopped", text: trouble }, Date.now())
          : withPointEvent(
              point,
              { phase: "Restored" },
              { kind: "restored", text: "All that it saved is on the cluster again" },
              Date.now(),
            ),
      ),
    );
  finished.catch(() => {});
  return { finished };
}
