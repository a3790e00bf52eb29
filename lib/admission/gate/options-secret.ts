import type { BundleDeployment } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { ageOf } from "@/lib/holds/phases";
import type { Hold } from "@/lib/holds/records";

/** Longer than the API server waits for the gate's answer about the deployment. */
const SECRET_FOLLOWS_WITHIN_MS = 15_000;

/**
 * Whether the DELETE of a targeted deployment's values can be Fleet's next step after that of the deployment was refused.
 * The hold can have ended between the two. Where Fleet deletes what it fails to update, the first can also have met a gate
 * that was down. Those versions drop the hash before they delete values that are no longer wanted.
 */
export function mayFollowRefusal({ spec }: BundleDeployment, known: { hold?: Hold; version?: string }, now: number) {
  const { hold, version } = known;
  const hasJustEnded = ageOf(hold?.status.events.at(-1)?.at ?? "", now) < SECRET_FOLLOWS_WITHIN_MS;
  return Boolean(spec?.valuesHash) && (hasJustEnded || isWithin(version, VERSIONS.deletingOnFailedUpdate));
}
