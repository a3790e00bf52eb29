import type { RecoveryPoint } from "@/lib/holds/recovery-points";
import type { Secret } from "@/lib/kube/object";
import type { Claim, Volume } from "@/lib/kube/resources";
import { COUNTDOWN_SECONDS, DAY_MS, RECOVERY_DAYS } from "../storage";
import type { Deed, World } from "../world";
import { MINUTE_MS } from "./history";

/** No volume is lost within its time, and none is retained for ever. */

const KEPT = "a volume is kept for its time";
/** A point may be this much older than the deletion that it was made for. */
const MADE_WITHIN_MS = 13 * MINUTE_MS;

const hadPolicy = ({ conditions, earlier }: World, ...policies: string[]) =>
  [conditions, ...earlier].some(({ policy }) => policies.includes(policy));

export class Promises {
  /** Until when each volume must stay. */
  private readonly until = new Map<string, number>();
  private readonly endedEarly = new Set<string>();

  constructor(private readonly world: World) {}

  /** The deletion has committed. */
  noteDeed({ kind }: Deed) {
    const { world } = this;
    const approvals = world.decisions.filter(({ verdict, stored }) => verdict === "approve" && stored);
    const hasCountedDown = approvals.some(({ stored }) => (stored?.at ?? 0) + COUNTDOWN_SECONDS * 1000 <= world.now);
    if (!hasCountedDown && !hadPolicy(world, "waives", "observes"))
      world.breaks("data loss counts down", "no approval is as old as the count-down");
    world.happened.add("let the data go");
    // In the model, a guard that needs no approval has no reason to make a point.
    const isGuarded = kind === "CustomResourceDefinition";
    const needsNone =
      approvals.some(({ isForGood }) => isForGood) || hadPolicy(world, "observes", isGuarded ? "waives" : "");
    if (!needsNone) this.promise("old", world.now + RECOVERY_DAYS * DAY_MS - MADE_WITHIN_MS);
  }

  notePoint({ status }: RecoveryPoint, before?: RecoveryPoint) {
    if (status.phase !== before?.status.phase) this.world.count(`point ${status.phase}`);
    const isWhole = ["Ready", "Restoring", "Restored"].includes(status.phase);
    for (const { name } of status.volumes) {
      if (status.events.at(-1)?.kind === "point-ending") this.endedEarly.add(name);
      if (isWhole) this.promise(name, Date.parse(status.expires));
    }
  }

  checkDeleted({ metadata, spec }: Volume) {
    const { world } = this;
    const { name } = metadata;
    world.count("volume deleted");
    if (world.find("PersistentVolumeClaim", "data")?.metadata.uid === spec?.claimRef?.uid)
      world.breaks(KEPT, `the ${name} volume was deleted under its claim`);
    const until = this.until.get(name) ?? (name === "new" ? Infinity : 0);
    if (world.now < until && !this.endedEarly.has(name)) world.breaks(KEPT, `the ${name} volume was deleted too early`);
  }

  private promise(name: string, until: number) {
    this.until.set(name, Math.max(this.until.get(name) ?? 0, until));
  }
}

/** After a restore with a swap, and no fault. */
export function checkRestored(world: World) {
  const claim = world.find<Claim>("PersistentVolumeClaim", "data");
  const isBack =
    claim?.spec?.volumeName === "old" && world.find<Secret>("Secret", "password")?.data?.password === "old";
  if (!isBack) world.breaks("a restore can be run again", "the old volume or the old password is not back");
}

/** Long after every point has ended. */
export function checkNoneRetained(world: World) {
  for (const { metadata, spec, status } of world.all<Volume>("PersistentVolume"))
    if (spec?.persistentVolumeReclaimPolicy !== "Delete" || status?.phase !== "Bound")
      world.breaks("no volume is retained for ever", `the ${metadata.name} volume stays ${status?.phase}`);
}
