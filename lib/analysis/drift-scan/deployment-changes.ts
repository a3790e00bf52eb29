import { isDeepStrictEqual } from "node:util";
import { reportedRef } from "@/lib/drift/release/finding";
import type { ObjectId } from "@/lib/drift/types";
import type { BundleDeployment, ModifiedResource } from "@/lib/fleet/types";

/** All that a check of a cluster takes from a deployment, but for Fleet's reports. */
const measureOf = ({ spec, status }: BundleDeployment) => [
  spec?.deploymentID,
  spec?.options,
  status?.appliedDeploymentID,
  status?.release,
];

/**
 * The objects whose check a new version of a deployment outdates, or nothing when it outdates all. Most new versions only
 * say that something became ready, and outdate none.
 */
export function outdatedBy(before: BundleDeployment, after: BundleDeployment): ObjectId[] | undefined {
  if (!isDeepStrictEqual(measureOf(before), measureOf(after))) return undefined;
  const [earlier = [], later = []] = [before, after].map(({ status }) => status?.modifiedStatus ?? []);
  const notIn = (others: ModifiedResource[]) => (report: ModifiedResource) =>
    !others.some((other) => isDeepStrictEqual(report, other));
  return [...earlier.filter(notIn(later)), ...later.filter(notIn(earlier))].map(reportedRef);
}
