import { present, someOf } from "@/lib/base/collections";
import { FLEET_GROUP } from "@/lib/fleet/types";
import { groupOf, isA, type KubeObject } from "@/lib/kube/object";
import { objectKey } from "@/lib/kube/object-keys";
import { NAMESPACES } from "@/lib/kube/resources";
import { isFollowedFleetKind } from "../fleet-objects-deleted";
import { described, type ObjectOutcomes } from "../object-outcomes";
import { objectOf, type Pair } from "./pairs";

/** Deletions whose effects lie beyond what the cascade follows. An upgrade with one of them is not routine. */

/** Kubernetes puts these into every namespace. */
const FURNITURE = /^(ServiceAccount default|ConfigMap kube-root-ca\.crt|Event .*)$/;

/** The kinds that deploy something are followed to the end once this plan is made. */
const fleetsEffect = (object: KubeObject) =>
  groupOf(object.apiVersion) === FLEET_GROUP &&
  !isFollowedFleetKind(object) &&
  `What Fleet does without ${described(object)} is unknown`;

function strangersIn(namespace: KubeObject, gone: KubeObject[], own: Set<string>) {
  const { name } = namespace.metadata;
  const strangers = gone
    .filter((object) => object.metadata.namespace === name && !own.has(objectKey(object)))
    .filter(({ kind, metadata }) => !metadata.ownerReferences?.length && !FURNITURE.test(`${kind} ${metadata.name}`));
  const named = someOf(strangers.map((object) => `${object.kind} ${object.metadata.name}`).sort());
  return (
    named && `Namespace ${name} takes ${named} with it. The release did not make them, so what needs them is unknown`
  );
}

export function doubtsBeyond(outcomes: ObjectOutcomes, pairs: Pair[]): string[] {
  const gone = [...outcomes.gone];
  const own = new Set(pairs.map((pair) => objectKey(objectOf(pair))));
  return present(
    gone.map((object) => (isA(object, NAMESPACES) ? strangersIn(object, gone, own) : fleetsEffect(object))),
  );
}
