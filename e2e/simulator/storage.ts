import { askToEnd, dropStrayMarks, endIfDue, extendPoint } from "@/lib/admission/recovery/end";
import { readRestorePlan, startRestore } from "@/lib/admission/recovery/restore";
import { canBeRestored, type RecoveryPoint } from "@/lib/holds/recovery-points";
import type { KubeObject } from "@/lib/kube/object";
import { CLAIMS, type Claim, NAMESPACES, SECRETS, VOLUMES, type Volume } from "@/lib/kube/resources";
import type { Plan } from "@/lib/plan/types";
import { clientOf } from "./api-server";
import type { Actor, Task } from "./task";
import { GATES, type World } from "./world";

/** One claim with its volume and its password, the controllers that act on them, and those who restore and end their points. */

export const RECOVERY_DAYS = 7;
export const COUNTDOWN_SECONDS = 30;
export const DAY_MS = 24 * 3600_000;
const namespace = "db";

const objectOf = (
  { apiVersion, kind }: Pick<KubeObject, "apiVersion" | "kind">,
  name: string,
  uid: string,
  fields = {},
) => ({
  apiVersion,
  kind,
  metadata: { name, uid, namespace: kind === CLAIMS.kind || kind === SECRETS.kind ? namespace : undefined },
  ...fields,
});

const BOUND = { status: { phase: "Bound" } };

const dataOf = (age: "old" | "new") => [
  objectOf(SECRETS, "password", `${age} secret`, { data: { password: age } }),
  objectOf(CLAIMS, "data", `${age} claim`, { spec: { volumeName: age }, ...BOUND }),
  objectOf(VOLUMES, age, `${age} volume`, {
    spec: { claimRef: { namespace, name: "data", uid: `${age} claim` }, persistentVolumeReclaimPolicy: "Delete" },
    ...BOUND,
  }),
];

export const STORAGE_OBJECTS = [objectOf(NAMESPACES, namespace, namespace), ...dataOf("old")];

export const withStorage = (plan: Partial<Plan>) =>
  ({
    ...plan,
    cluster: "downstream",
    release: "",
    bundle: "",
    cause: { code: "", text: "" },
    recovery: { by: "holdfast", days: RECOVERY_DAYS },
    objects: [
      ...(plan.objects ?? []),
      { ...CLAIMS, namespace, name: "data", isSaved: true },
      { ...SECRETS, namespace, name: "password", isSaved: true },
    ],
  }) as Plan;

const claimIn = (world: World) => world.find<Claim>(CLAIMS.kind, "data");

/** One write of Kubernetes' volume controller, which sets a volume's claim and its phase in separate steps. */
function nextOf(world: World, volume: Volume): KubeObject | undefined {
  const { metadata, spec, status } = volume;
  const claim = claimIn(world);
  const inPhase = (phase: string) => (status?.phase === phase ? undefined : { ...volume, status: { phase } });
  if (!spec?.claimRef?.uid) {
    const claimRef = { namespace, name: "data", uid: claim?.metadata.uid };
    return claim?.spec?.volumeName === metadata.name
      ? ({ ...volume, spec: { ...spec, claimRef } } as Volume)
      : inPhase("Available");
  }
  if (claim?.metadata.uid !== spec.claimRef.uid) return inPhase("Released");
  return inPhase("Bound") ?? (claim.status?.phase === "Bound" ? undefined : { ...claim, ...BOUND });
}

const nextWrite = (world: World) =>
  world
    .all<Volume>(VOLUMES.kind)
    .map((volume) => nextOf(world, volume))
    .find(Boolean);

const reclaimable = (world: World) =>
  world
    .all<Volume>(VOLUMES.kind)
    .find(({ spec, status }) => status?.phase === "Released" && spec?.persistentVolumeReclaimPolicy === "Delete");

function bind(world: World) {
  for (let next = nextWrite(world); next; next = nextWrite(world)) world.write(next);
}

const pointsIn = (world: World) => world.all<RecoveryPoint>("RecoveryPoint");
/** The first that has the old volume. A swap's has the new one. */
export const oldPoint = (world: World) =>
  pointsIn(world).find((point) => canBeRestored(point) && point.status.volumes[0]?.name === "old");

const SIGNED = { by: "Ann", reason: "" };
const nameOf = ({ world }: Task) => oldPoint(world)?.metadata.name ?? "";

async function restore(task: Task, swapKeptDays?: number) {
  const { world } = task;
  const client = clientOf(task);
  const pause = (ms: number) =>
    task.call("waiting for the claim", () => {
      world.now += 60 * ms;
      bind(world);
    });
  const plan = await readRestorePlan(client, nameOf(task));
  const { status } = await (await startRestore(client, plan, { ...SIGNED, swapKeptDays, pause })).finished;
  world.count(`restore ended as ${status.phase}`);
}

export const SWAPPING: Actor = {
  name: "Ann restores, with a swap",
  weight: 4,
  can: oldPoint,
  run: (task) => restore(task, RECOVERY_DAYS),
};

export const STORAGE: Actor[] = [
  {
    name: "the claim and the Secret are deleted",
    weight: 8,
    settles: true,
    can: (world) => world.happened.has("let the data go") && !world.happened.has("deleted the claim"),
    act(world) {
      world.happened.add("deleted the claim");
      world.remove(CLAIMS.kind, "data");
      world.remove(SECRETS.kind, "password");
    },
  },
  {
    name: "Kubernetes writes a volume or a claim",
    weight: 8,
    can: nextWrite,
    act: (world) => world.write(nextWrite(world) as KubeObject),
  },
  { name: "Kubernetes catches up", weight: 2, settles: true, can: nextWrite, act: bind },
  {
    name: "the driver deletes a released volume",
    weight: 10,
    settles: true,
    can: reclaimable,
    act(world) {
      const volume = reclaimable(world) as Volume;
      world.onVolumeDeleted(volume);
      world.remove(VOLUMES.kind, volume.metadata.name);
    },
  },
  {
    name: "git comes back, with an empty claim and a new password",
    weight: 2,
    can: (world) =>
      world.happened.has("deleted the claim") &&
      !world.happened.has("came back") &&
      !claimIn(world) &&
      !world.find(SECRETS.kind, "password"),
    act(world) {
      world.happened.add("came back");
      for (const object of dataOf("new")) world.write(object);
    },
  },
  { name: "4 days pass", weight: 1.5, act: (world) => (world.now += 4 * DAY_MS) },
  { name: "Ann restores", weight: 5, can: oldPoint, run: (task) => restore(task) },
  SWAPPING,
  {
    name: "Ann extends the point",
    weight: 1,
    can: oldPoint,
    run: (task) => extendPoint(clientOf(task), nameOf(task), 5, SIGNED),
  },
  {
    name: "Ann ends the point",
    weight: 1,
    can: oldPoint,
    run: (task) => askToEnd(clientOf(task), nameOf(task), SIGNED),
  },
  ...GATES.flatMap((gate): Actor[] => [
    {
      name: `${gate} ends the points that are due`,
      weight: 4,
      settles: gate === "gate A",
      can: (world) => pointsIn(world).length,
      async run(task) {
        for (const point of task.world.watched<RecoveryPoint>(gate, "RecoveryPoint"))
          await endIfDue(clientOf(task), point, false);
      },
    },
    {
      name: `${gate} drops stray marks`,
      weight: 1,
      settles: gate === "gate A",
      run: (task) => dropStrayMarks(clientOf(task)),
    },
  ]),
];
