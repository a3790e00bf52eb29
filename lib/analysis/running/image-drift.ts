import { unique } from "@/lib/base/collections";
import type { DriftFinding } from "@/lib/drift/release/finding";
import { imagesOf } from "@/lib/helm/images";
import type { Gap } from "./types";

const MAY_HAVE_DRIFTED = { text: "Fleet reports that its containers were changed, so another image may run." };

/**
 * The live images that the release does not declare. Findings are masked already. Where only Fleet's patch is known, that
 * repeats a list of containers whole, so it does not say whether an image is what changed.
 */
export function imageDriftIn(findings: readonly DriftFinding[]): { drifted: string[]; gap?: Gap } {
  const lasting = findings.filter(({ isHook }) => !isHook);
  const drifted = lasting
    .filter(({ liveKnown, desired }) => liveKnown && desired)
    .flatMap(({ desired, live }) => imagesOf(live).filter((image) => !imagesOf(desired).includes(image)));
  const isInDoubt = lasting.some(
    ({ liveKnown, fleetClaim, desired }) => !liveKnown && fleetClaim && imagesOf(desired)[0],
  );
  return { drifted: unique(drifted).sort(), gap: isInDoubt ? MAY_HAVE_DRIFTED : undefined };
}
