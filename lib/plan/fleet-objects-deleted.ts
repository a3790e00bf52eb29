import { present, someOf } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { type Fleet, LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { FLEET_RESOURCES } from "@/lib/fleet/types";
import { addressText, type Kind, type KubeObject, resourceName } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { CRDS, NAMESPACES } from "@/lib/kube/resources";
import { MANAGEMENT } from "./management-plan";
import { isGone } from "./object-outcomes";
import type { ObjectRef, Plan } from "./types";

/** Which of Fleet's own objects a plan deletes, and which of those cannot be followed. */

const FOLLOWED_TYPES = new Map(FLEET_RESOURCES.map((type) => [kindKey(type), type]));
const FLEET_CRDS = FLEET_RESOURCES.map(resourceName);

/** Whether `followFleetObjects` answers for the deletion of this kind, by following it or by doubting it. */
export const isFollowedFleetKind = (type: Kind) => FOLLOWED_TYPES.has(kindKey(type));

const goneIn = (plan: Plan) => plan.objects.filter(({ outcome }) => isGone(outcome));

/** Asked of every pending plan at every change. */
export const deletedFleetRefs = oncePer((plan: Plan) => goneIn(plan).filter(isFollowedFleetKind));

export function findFleetObject(fleet: Fleet, ref: ObjectRef): KubeObject | undefined {
  const type = FOLLOWED_TYPES.get(kindKey(ref));
  return type && fleet.find(type, addressText(ref));
}

/** For a plan on the management cluster. A namespace or CRD counts when Fleet's objects go with it. */
export function deletedFleetObjects(fleet: Fleet, plan: Plan): KubeObject[] {
  const holdsFleetObjects = (name: string) =>
    FLEET_RESOURCES.some((type) => fleet.all(type).some(({ metadata }) => metadata.namespace === name));
  return present(
    goneIn(plan).map((ref) => {
      const { apiVersion, kind, name } = ref;
      if (kindKey(ref) === kindKey(CRDS)) return FLEET_CRDS.includes(name) && { apiVersion, kind, metadata: { name } };
      if (kindKey(ref) === kindKey(NAMESPACES)) return holdsFleetObjects(name) && fleet.find(NAMESPACES, name);
      return findFleetObject(fleet, ref);
    }),
  );
}

export function withFleetDoubts(fleet: Fleet, plan: Plan): Plan {
  const isLocal = plan.cluster === LOCAL_CLUSTER;
  const unfollowed = deletedFleetRefs(plan).filter((ref) => !isLocal || !findFleetObject(fleet, ref));
  if (!unfollowed.length || plan.cluster === MANAGEMENT) return plan;
  const names = someOf(unfollowed.map((ref) => `${ref.kind} ${addressText(ref)}`));
  const doubt = isLocal
    ? `Holdfast has not read ${names}, so what Fleet then uninstalls is unknown`
    : `This is not the management cluster, so what another Fleet uninstalls without ${names} is unknown`;
  return { ...plan, risk: plan.risk === "routine" ? "unknown" : plan.risk, unknowns: [...plan.unknowns, doubt] };
}
