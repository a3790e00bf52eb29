import type { Hold } from "@/lib/holds/records";
import type { HoldEvent } from "@/lib/holds/state";
import { type History, keyOf } from "./history";

/** No event claims what has not happened. */
export function checkEvent(history: History, hold: Hold, { kind, text, decision }: HoldEvent) {
  const { world, done } = history;
  const { happened } = world;
  const { target } = hold.spec;
  const version = hold.status.upgrade?.target;
  const isThrough = version ? done.has(keyOf(hold)) : happened.has(`deleted ${target.kind}`);
  const isOver = !world.all(target.kind).length && (target.kind !== "BundleDeployment" || world.release === "gone");
  const wasLetThrough = () => [...done.keys()].some((key) => key.startsWith(hold.metadata.name));
  const isTrue: Partial<Record<HoldEvent["kind"], () => boolean>> = {
    deleted: () => isThrough && isOver && !(hold.status.phase === "Lost" && wasLetThrough()),
    kept: () => isThrough && happened.has("deployed a keep"),
    passed: () => isThrough,
    observed: () => isThrough,
    released: () => isThrough && (hold.status.phase !== "Finishing" || hold.status.clearance !== undefined),
    applied: () => happened.has(`applied ${version}`),
    failed: () => happened.has(`failed ${version}`),
    withdrawn: () => !done.has(keyOf(hold)),
    lapsed: () => !history.decisionsOn(hold).some(({ isUsed, stored }) => isUsed && stored?.sequence === decision),
  };
  if (isTrue[kind]?.() === false) world.breaks("true outcomes", `${keyOf(hold)} says "${kind}: ${text}"`);
}
