import { isRecord } from "@/lib/kube/documents";
import { equivalent, type Finding, fieldNameOf, liveSibling, type Spot, wasApplied } from "./spot";
import { isHollow, isUnset, isZero } from "./values";

export const NULL_IS_UNSET = equivalent("A null means the same as no value.");
const DROPPED = equivalent("The API server drops this empty or zero value, which means the same as none.");
const REMOVED: Finding = {
  verdict: "drift",
  reason: "The manifest declares it, and the live object does not have it.",
};
const LOST_ZERO: Finding = {
  verdict: "drift",
  reason: "The API server stores this empty or zero value, and the live object has lost it.",
};

/** Values that the API server discards on purpose. */
const DISCARDED: Record<string, (spot: Spot) => boolean> = {
  "ObjectMeta.namespace": (spot) => !spot.parent?.parent?.parent,
  "Container.restartPolicy": ({ desired }) => desired === "",
  "PersistentVolumeClaimSpec.dataSource": ({ desired }) => isHollow(desired),
  "ServiceSpec.sessionAffinityConfig": (spot) => liveSibling(spot, "sessionAffinity") === "None",
  "ServiceSpec.internalTrafficPolicy": (spot) => liveSibling(spot, "type") === "ExternalName",
};

/** In the schema of Kubernetes 1.34, but discarded unless a feature gate that is off by default is on. */
const GATED = new Set([
  "Container.restartPolicyRules",
  "CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds",
  "EnvVarSource.fileKeyRef",
  "HPAScalingRules.tolerance",
  "Lifecycle.stopSignal",
  "PodSpec.hostnameOverride",
  "RollingUpdateStatefulSetStrategy.maxUnavailable",
  "Volume.image",
  "VolumeProjection.clusterTrustBundle",
  "VolumeProjection.podCertificate",
]);

/** A `lifecycle` goes too, when its only field is discarded. */
function isGated(spot: Spot) {
  const name = fieldNameOf(spot);
  if (name !== "Container.lifecycle" || !isRecord(spot.desired)) return GATED.has(name);
  const { stopSignal, ...handlers } = spot.desired;
  return stopSignal !== undefined && isHollow(handlers);
}

function gatedField(spot: Spot): Finding {
  if (wasApplied(spot) || isHollow(spot.desired)) {
    return equivalent("The API server discards this field while its feature gate is off.");
  }
  return {
    verdict: "unknown",
    reason: "Either this field's feature gate is off, so that the API server discarded it, or it was removed.",
  };
}

/** Removing a field ends every claim on it, so a claim that is left points to the write itself. */
function withCause(spot: Spot, finding: Finding): Finding {
  if (finding.verdict !== "drift" || !wasApplied(spot)) return finding;
  const cause =
    "The program that applied the manifest still owns it, so admission or a feature gate may have dropped it.";
  return { ...finding, reason: `${finding.reason} ${cause}` };
}

function unknownField({ context }: Spot): Finding {
  if (!context.copy) {
    return equivalent("The cluster has no such field and dropped it. That is an error in the manifest, not drift.");
  }
  const reason =
    "Holdfast's copy of the schema has no such field. Either the manifest has an error and the API server dropped it, or it belongs to another version and was removed.";
  return { verdict: "unknown", reason };
}

/** A custom resource keeps its zero values until its operator writes it back without them. */
function inCustomResource(spot: Spot): Finding {
  const rewrote = spot.context.managers.some(
    ({ role, applies, subresource }) => role === "operator" && !applies && !subresource,
  );
  if (rewrote) return equivalent("The resource's operator rewrote the object, which drops empty and zero values.");
  if (wasApplied(spot))
    return equivalent("It was applied and nobody removed it, so admission dropped this empty or zero value.");
  return isZero(spot.desired) ? LOST_ZERO : REMOVED;
}

function zeroValue(spot: Spot): Finding {
  const fate = spot.schema?.zero;
  if (fate) return fate === "stored" ? LOST_ZERO : DROPPED;
  if (spot.parent?.schema?.type === "map") return LOST_ZERO;
  if (wasApplied(spot)) return DROPPED;
  const reason = "The live object lacks this empty or zero value, and it is not known whether the API server drops it.";
  return { verdict: "unknown", reason };
}

const holdsOnlyNulls = ({ schema, desired }: Spot) =>
  schema?.type === "map" && schema.zero && isRecord(desired) && Object.values(desired).every(isUnset);

function verdictOnAbsence(spot: Spot): Finding {
  const { desired, parent, schema } = spot;
  if (typeof spot.key === "number") return REMOVED;
  if (desired === null) return NULL_IS_UNSET;
  if (holdsOnlyNulls(spot)) return DROPPED;
  if (DISCARDED[fieldNameOf(spot)]?.(spot))
    return equivalent("The API server discards it, as it does not apply to this object.");
  if (isGated(spot)) return gatedField(spot);
  if (!schema && parent?.schema?.type === "struct" && !parent.schema.open) return unknownField(spot);
  const inOwnType = parent?.schema?.name || parent?.schema?.zero;
  if (spot.context.isCustom && !inOwnType) return isHollow(desired) ? inCustomResource(spot) : REMOVED;
  return isZero(desired) ? zeroValue(spot) : REMOVED;
}

/** For what the manifest declares and the live object lacks. A deletion leaves no author. */
export const judgeAbsence = (spot: Spot) => withCause(spot, verdictOnAbsence(spot));
