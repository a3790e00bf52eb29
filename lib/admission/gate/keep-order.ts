import { groupBy } from "@/lib/base/collections";
import { lastValueOfEach } from "@/lib/base/memo";
import type { Fleet } from "@/lib/fleet/fleet";
import { contentOf, reportsKeepDeployed } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import { decisionInForce, heldObject, type Records, scopeOfHold } from "@/lib/holds/lookups";
import { keepOf } from "@/lib/holds/phases";
import { type Hold, isOpen } from "@/lib/holds/records";
import type { Scope } from "@/lib/plan/scope";

const lastKept = lastValueOfEach<Map<string | undefined, Kept[]>>();

interface Kept {
  hold: string;
  deployment: BundleDeployment;
}

/** Under the namespace of each, and under its Content. */
function keptIn(fleet: Fleet, records: Records) {
  const kept = records.holds
    .filter(isOpen)
    .filter((hold) => keepOf(hold.status) || decisionInForce(hold, records, Date.now())?.spec.verdict === "keep")
    .flatMap((hold) => {
      const object = heldObject(fleet, hold);
      const deployments = object ? scopeOfHold(fleet, hold, object).deployments : [];
      return deployments.map((deployment) => ({ hold: hold.metadata.name, deployment }));
    });
  const undeployed = kept.filter(({ deployment }) => !reportsKeepDeployed(deployment));
  return new Map([
    ...groupBy(kept, ({ deployment }) => deployment.metadata.namespace),
    ...groupBy(kept, ({ deployment }) => `content ${contentOf(deployment)}`),
    ...groupBy(undeployed, ({ deployment }) => `undeployed ${contentOf(deployment)}`),
  ]);
}

/**
 * Whether this deletion could harm a keep. It can take away the storage or the access that a keep on the same cluster
 * needs, and on Fleet v0.13 the Content that the same bundle's keep needs on another.
 */
export function mustWaitForKeep(fleet: Fleet, hold: Hold, { deployments, objects }: Scope, records: Records) {
  const kept = lastKept(records, [fleet], () => keptIn(fleet, records));
  const keysOf = (own: BundleDeployment) => {
    if (!keepOf(hold.status)) return [own.metadata.namespace, `content ${contentOf(own)}`];
    // Deployments kept together wait for each other only until each is deployed, or none would ever go.
    return objects.length ? [] : [`undeployed ${contentOf(own)}`];
  };
  return deployments.flatMap(keysOf).some((key) => kept.get(key)?.some((other) => other.hold !== hold.metadata.name));
}
