import pLimit from "p-limit";
import { counted, present, someOf } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import { DAY_MS } from "@/lib/base/time";
import type { PointProgress } from "@/lib/holds/facts";
import { timeOf } from "@/lib/holds/phases";
import {
  afterwardsFor,
  canBeRestored,
  pointNameFor,
  RECOVERY_POINTS,
  type RecoveryPoint,
  withPointEvent,
} from "@/lib/holds/recovery-points";
import { patienceFor } from "@/lib/holds/saving";
import type { OrderedPoints } from "@/lib/holds/state";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus, ignoring, retryingConflicts } from "@/lib/kube/errors";
import { addressText, isA } from "@/lib/kube/object";
import { CLAIMS } from "@/lib/kube/resources";
import { maskedShapes } from "@/lib/masking/text";
import { releaseName } from "@/lib/plan/headline";
import { isGone } from "@/lib/plan/object-outcomes";
import type { Plan, PlannedObject } from "@/lib/plan/types";
import { hasObjectsToSave, offersBackup } from "@/lib/plan/undo";
import { defineRecords } from "../webhook/register";
import { backUp } from "./backups";
import { RECOVERY_CRDS } from "./manifests";
import { type Ref, readToSave } from "./objects";
import { storeObjects } from "./parts";
import { retainVolume } from "./volumes";

const PARALLEL_POINTS = 8;
/** Beyond the patience of its hold, so that no point is ended under someone who still waits for it. */
const ABANDONED_AFTER_MS = 10 * 60_000;

export interface PointOrder {
  name: string;
  spec: RecoveryPoint["spec"];
  objects: Ref[];
  /** The claims to copy first. */
  toBackUp?: PlannedObject[];
  by?: string;
  reason: string;
}

/** A cluster with a route and no guard has nothing of Holdfast's until its first point. */
async function recordOf(client: KubeClient, { name, spec, toBackUp }: PointOrder) {
  const stored = await client.find(RECOVERY_POINTS, { name });
  if (stored) return stored;
  const { apiVersion, kind } = RECOVERY_POINTS;
  const expires = timeOf(Date.now() + patienceFor({ withBackup: Boolean(toBackUp?.length) }) + ABANDONED_AFTER_MS);
  const empty = { volumes: [], objects: 0, savedBytes: 0, parts: [], backups: [], events: [] };
  const point: RecoveryPoint = {
    apiVersion,
    kind,
    metadata: { name },
    spec,
    status: { phase: "Making", expires, ...empty },
  };
  const created = await client.create(RECOVERY_POINTS, point).catch(ignoring(404));
  if (created) return created;
  await defineRecords(client, RECOVERY_CRDS);
  return client.create(RECOVERY_POINTS, point);
}

/** The record comes first, so that whatever a maker leaves behind is found and ended. `Ready` comes last. */
async function make(client: KubeClient, order: PointOrder): Promise<PointProgress> {
  const { name, toBackUp = [], by, reason } = order;
  const { days } = order.spec;
  const point = await recordOf(client, order);
  if (point.status.phase !== "Making") return canBeRestored(point) ? { is: "whole" } : { is: "abandoned" };
  const copies = await backUp(client, name, toBackUp, days);
  const awaited = copies.filter(({ isDone }) => !isDone).map((copy) => copy.name);
  if (awaited.length) return { is: "waiting", text: `Waiting for ${someOf(awaited)}` };

  const objects = await readToSave(client, order.objects);
  const stored = await storeObjects(client, point, objects);
  const expires = timeOf(Date.now() + days * DAY_MS);
  const volumes = [];
  for (const object of objects)
    if (isA(object, CLAIMS)) volumes.push(await retainVolume(client, object, name, expires));
  const backups = copies.map((copy) => copy.name);
  const status = { phase: "Ready" as const, expires, volumes, objects: objects.length, backups, ...stored };
  const contents = present([
    volumes.length > 0 && counted(volumes.length, "volume"),
    counted(objects.length, "object"),
  ]).join(" and ");
  const text = `It keeps ${contents} for ${counted(days, "day")}. ${reason}`;
  await client.update(RECOVERY_POINTS, withPointEvent(point, status, { kind: "point-made", by, text }, Date.now()));
  return { is: "whole" };
}

/** Takes one point as far as it can go now. It can be called again at any time, by anyone, and never rejects. */
export const makePoint = (client: KubeClient, order: PointOrder): Promise<PointProgress> =>
  retryingConflicts(() => make(client, order)).catch((error) => ({
    is: error instanceof InputError || hasStatus(error, 400, 403, 413, 422) ? "failed" : "waiting",
    text: messageOf(error),
  }));

function titleOf(plan: Plan) {
  const asked = plan.objects.find(({ outcome, because }) => isGone(outcome) && !because);
  return releaseName(plan) || (asked ? `${asked.kind} ${addressText(asked)}` : plan.bundle);
}

export type Grantor = Pick<PointOrder, "by" | "reason">;

export const orderFor = (
  plan: Plan,
  { days, ...given }: Pick<PointOrder, "name" | "toBackUp"> & Grantor & { days: number },
): PointOrder => ({
  ...given,
  spec: {
    title: titleOf(plan),
    release: plan.release,
    cause: maskedShapes(plan.cause.text),
    afterwards: afterwardsFor(plan),
    days,
  },
  objects: plan.objects.filter(({ isSaved }) => isSaved),
});

export interface PlanToSave {
  plan: Plan;
  days: number;
  /** Absent while the cluster cannot be reached. */
  client?: KubeClient;
}

/** One point for each plan of a hold, on that plan's cluster. It tells of the one that is furthest from whole. */
export async function makePoints({ id, withBackup }: OrderedPoints, toSave: PlanToSave[], { by, reason }: Grantor) {
  const limit = pLimit(PARALLEL_POINTS);
  const makeOne = async ({ plan, days, client }: PlanToSave): Promise<PointProgress> => {
    if (!client) return { is: "waiting", text: `${plan.cluster} cannot be reached` };
    const toBackUp = withBackup ? plan.objects.filter(({ undo }) => undo?.backup) : [];
    const progress = await makePoint(
      client,
      orderFor(plan, { name: pointNameFor(id, plan), days, toBackUp, by, reason }),
    );
    return "text" in progress && toSave.length > 1
      ? { ...progress, text: `On ${plan.cluster}: ${progress.text}` }
      : progress;
  };
  const wanted = toSave.filter(({ plan }) => hasObjectsToSave(plan) || (withBackup && offersBackup(plan)));
  const all = await Promise.all(wanted.map((one) => limit(makeOne, one)));
  const [worst] = ["failed", "abandoned", "waiting"].flatMap((state) => all.filter(({ is }) => is === state));
  return worst ?? ({ is: "whole" } as const);
}
