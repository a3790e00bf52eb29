import { present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { Fleet } from "@/lib/fleet/fleet";
import { hasNews, heldUpgrade } from "@/lib/fleet/progress";
import { bundleFailureOf, failureOf } from "@/lib/fleet/state";
import { BUNDLES, type Bundle, type BundleDeployment } from "@/lib/fleet/types";
import { waitsOf } from "@/lib/fleet/waits";
import { openHoldsByUid, type Records } from "@/lib/holds/lookups";
import { deferralOf } from "@/lib/holds/phases";
import { idOf } from "@/lib/kube/object";
import type { Running } from "./types";

/** A deferral's own text can name an admin's reason, and other clusters. */
const DEFERRALS = {
  freeze: "Holdfast holds its new version until a freeze ends.",
  wave: "Holdfast holds its new version until an earlier wave is done.",
  halt: "Holdfast holds its new version, since an earlier wave has halted the rollout.",
};

const isStalled = (bundle: Bundle) =>
  (bundle.status?.unavailablePartitions ?? 0) > (bundle.status?.maxUnavailablePartitions ?? 0) ||
  bundleFailureOf(bundle);

const stalledAmong = oncePer((bundles: readonly Bundle[]) => {
  const stalled = bundles.filter(isStalled);
  const key = stalled.map((bundle) => `${idOf(bundle)} ${bundle.status?.resourcesSha256Sum}`).join();
  return { ids: new Set(stalled.map(idOf)), key };
});

/** The bundles whose newest version Fleet may not even have staged, so that their deployments do not show it. */
export const stalledIn = (fleet: Fleet) => stalledAmong(fleet.all(BUNDLES));

/** An error that came after Helm had succeeded leaves the new version running. */
function hasFailedToDeploy(deployment: BundleDeployment) {
  const failure = failureOf(deployment);
  return Boolean(failure && failure.type !== "Monitored" && (hasNews(deployment) || !deployment.status?.release));
}

export const lacksStaged = (deployment: BundleDeployment) => hasNews(deployment) || hasFailedToDeploy(deployment);

/** Whether the deployment lacks its bundle's newest version, and why. */
export function lagOf(
  deployment: BundleDeployment,
  { fleet, records, now }: { fleet: Fleet; records: Records; now: number },
): Pick<Running, "isBehind" | "hasFailed" | "why"> {
  const hasFailed = hasFailedToDeploy(deployment);
  const waits = waitsOf(fleet, deployment, now);
  const hold = heldUpgrade(deployment) && openHoldsByUid(records.upgrades).get(deployment.metadata.uid ?? "");
  const deferral = hold && deferralOf(hold.status);
  const texts = waits.map(({ kind, text }) => (kind === "hold" && deferral ? DEFERRALS[deferral.reason] : text));
  return {
    isBehind: lacksStaged(deployment) || waits.some(({ kind }) => kind === "rollout"),
    hasFailed,
    why: present([hasFailed && "The agent could not deploy the new version.", ...texts]).join(" ") || undefined,
  };
}
