import { counted, present, sum } from "@/lib/base/collections";
import { addressText } from "@/lib/kube/object";
import type { Unread } from "@/lib/plan/types";
import type { PointRow, RestorePlanView } from "@/lib/server/views/recovery";
import { sizeText } from "./report-text";

function pointLine({ id, title, cluster, phase, expires, volumeCount, volumeBytes, objectCount }: PointRow) {
  const contents = present([
    volumeCount > 0 && `${counted(volumeCount, "volume")} (${sizeText(volumeBytes)})`,
    counted(objectCount, "object"),
  ]);
  return `${id}  ${title} on ${cluster} [${phase}]: ${contents.join(", ")}, until ${expires}`;
}

export function pointsText(rows: PointRow[], unread: Unread[]) {
  const none = unread.length
    ? "There is no recovery point on the clusters that were read."
    : "There is no recovery point.";
  const gaps = unread.map(({ cluster, reason }) => `  ${cluster}: ${reason}`);
  return [...(rows.length ? rows.map(pointLine) : [none]), ...(gaps.length ? ["", "Not read:", ...gaps] : [])].join(
    "\n",
  );
}

export function restorePlanText(row: PointRow, { steps, counts }: RestorePlanView) {
  const more = sum(Object.values(counts)) - steps.length;
  return [
    pointLine(row),
    ...steps.map((step) => `    ${step.action.padEnd(8)}${step.kind} ${addressText(step)}: ${step.text}`),
    ...(more > 0 ? [`    and ${more} more`] : []),
  ].join("\n");
}
