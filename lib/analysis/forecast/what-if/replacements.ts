import { releaseOf } from "@/lib/fleet/release-name";
import type { BundleDeployment } from "@/lib/fleet/types";
import { addressText } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { isGone } from "@/lib/plan/object-outcomes";
import type { Plan } from "@/lib/plan/types";

/** Where one bundle goes and another comes, Fleet does both at once, in no order. */

/** A bundle that would be new on a cluster. */
export interface NewInstall {
  cluster: string;
  deployment: BundleDeployment;
}

const goneIn = (plan: Plan) => plan.objects.filter(({ outcome }) => isGone(outcome));

function noteOn(plan: Plan, { deployment }: NewInstall): string[] {
  const { name } = deployment.metadata;
  const release = releaseOf(deployment);
  if (addressText(release) === plan.release) {
    return [
      `Replace: uninstall then install. ${name} installs the same release, and without the gate the uninstall can come first, so that claims come back empty. The gate holds the uninstall, and ${name} then takes the release over in place.`,
    ];
  }
  if (!goneIn(plan).some(({ namespace }) => namespace === release.namespace)) return [];
  return [
    `Replace: uninstall then install. ${name} installs another release in ${release.namespace}. Objects that both have are deleted and made again, a claim as an empty one, with or without the gate once this is approved. If this is a rename, pin both names in its fleet.yaml: name: ${plan.bundle}, and helm.releaseName: ${plan.release.split("/")[1]}.`,
  ];
}

function addsNothing(takeover: Plan, uninstall: Plan) {
  const harmedIn = (plan: Plan) => plan.objects.filter(({ outcome }) => outcome !== "kept");
  const isWithin = (objectsIn: typeof goneIn) => {
    const known = new Set(objectsIn(uninstall).map(refKey));
    return objectsIn(takeover).every((object) => known.has(refKey(object)));
  };
  const { unknowns, hooks, upgrade } = takeover;
  return !unknowns.length && !hooks.length && !upgrade?.warnings.length && isWithin(goneIn) && isWithin(harmedIn);
}

/** Says so on each uninstall that is half of a replacement, and drops a takeover that could lose nothing more. */
export function withReplacements(uninstalls: Plan[], upgrades: Plan[], arrivals: NewInstall[]): Plan[] {
  const deleting = uninstalls.filter((plan) => goneIn(plan).length);
  const isOvertaken = (upgrade: Plan) =>
    deleting.some((plan) => {
      if (plan.cluster !== upgrade.cluster || plan.release !== upgrade.release || plan.bundle === upgrade.bundle)
        return false;
      return addsNothing(upgrade, plan);
    });
  const noted = (plan: Plan) => {
    const here = deleting.includes(plan) ? arrivals.filter(({ cluster }) => cluster === plan.cluster) : [];
    return { ...plan, notes: [...here.flatMap((arrival) => noteOn(plan, arrival)), ...plan.notes] };
  };
  return [...uninstalls.map(noted), ...upgrades.filter((plan) => !isOvertaken(plan))];
}
