import { isRecord } from "@/lib/kube/documents";
import {
  type ComparedField,
  equivalent,
  type FieldFinding,
  fieldNameOf,
  liveSibling,
  wasApplied,
} from "./compared-field";
import { holdsOnlyZeroValues, isUnset, isZero } from "./values";

export const NULL_IS_UNSET = equivalent("A null means the same as no value.");
const DROPPED = equivalent("The API server drops this empty or zero value, which means the same as none.");
const REMOVED: FieldFinding = {
  verdict: "drift",
  reason: "The manifest declares it, and the live object does not have it.",
};
const LOST_ZERO: FieldFinding = {
  verdict: "drift",
  reason: "The API server stores this empty or zero value, and the live object has lost it.",
};

/** Values that the API server discards on purpose. */
const DISCARDED: Record<string, (compared: ComparedField) => boolean> = {
  "ObjectMeta.namespace": (compared) => !compared.parent?.parent?.parent,
  "Container.restartPolicy": ({ desired }) => desired === "",
  "PersistentVolumeClaimSpec.dataSource": ({ desired }) => holdsOnlyZeroValues(desired),
  "ServiceSpec.sessionAffinityConfig": (compared) => liveSibling(compared, "sessionAffinity") === "None",
  "ServiceSpec.internalTrafficPolicy": (compared) => liveSibling(compared, "type") === "ExternalName",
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
function isGated(compared: ComparedField) {
  const name = fieldNameOf(compared);
  if (name !== "Container.lifecycle" || !isRecord(compared.desired)) return GATED.has(name);
  const { stopSignal, ...handlers } = compared.desired;
  return stopSignal !== undefined && holdsOnlyZeroValues(handlers);
}

function gatedField(compared: ComparedField): FieldFinding {
  if (wasApplied(compared) || holdsOnlyZeroValues(compared.desired)) {
    return equivalent("The API server discards this field while its feature gate is off.");
  }
  return {
    verdict: "unknown",
    reason: "Either this field's feature gate is off, so that the API server discarded it, or it was removed.",
  };
}

/** Removing a field ends every claim on it, so a claim that is left points to the write itself. */
function withCause(compared: ComparedField, finding: FieldFinding): FieldFinding {
  if (finding.verdict !== "drift" || !wasApplied(compared)) return finding;
  const cause =
    "The program that applied the manifest still owns it, so admission or a feature gate may have dropped it.";
  return { ...finding, reason: `${finding.reason} ${cause}` };
}

function unknownField({ context }: ComparedField): FieldFinding {
  if (!context.copy) {
    return equivalent("The cluster has no such field and dropped it. That is an error in the manifest, not drift.");
  }
  const reason =
    "Holdfast's copy of the schema has no such field. Either the manifest has an error and the API server dropped it, or it belongs to another version and was removed.";
  return { verdict: "unknown", reason };
}

/** A custom resource keeps its zero values until its operator writes it back without them. */
function inCustomResource(compared: ComparedField): FieldFinding {
  const rewrote = compared.context.managers.some(
    ({ role, applies, subresource }) => role === "operator" && !applies && !subresource,
  );
  if (rewrote) return equivalent("The resource's operator rewrote the object, which drops empty and zero values.");
  if (wasApplied(compared))
    return equivalent("It was applied and nobody removed it, so admission dropped this empty or zero value.");
  return isZero(compared.desired) ? LOST_ZERO : REMOVED;
}

function zeroValue(compared: ComparedField): FieldFinding {
  const handling = compared.schema?.zero;
  if (handling) return handling === "stored" ? LOST_ZERO : DROPPED;
  if (compared.parent?.schema?.type === "map") return LOST_ZERO;
  if (wasApplied(compared)) return DROPPED;
  const reason = "The live object lacks this empty or zero value, and it is not known whether the API server drops it.";
  return { verdict: "unknown", reason };
}

const holdsOnlyNulls = ({ schema, desired }: ComparedField) =>
  schema?.type === "map" && schema.zero && isRecord(desired) && Object.values(desired).every(isUnset);

function verdictOnAbsence(compared: ComparedField): FieldFinding {
  const { desired, parent, schema } = compared;
  if (typeof compared.key === "number") return REMOVED;
  if (desired === null) return NULL_IS_UNSET;
  if (holdsOnlyNulls(compared)) return DROPPED;
  if (DISCARDED[fieldNameOf(compared)]?.(compared))
    return equivalent("The API server discards it, as it does not apply to this object.");
  if (isGated(compared)) return gatedField(compared);
  if (!schema && parent?.schema?.type === "struct" && !parent.schema.open) return unknownField(compared);
  const inOwnType = parent?.schema?.name || parent?.schema?.zero;
  if (compared.context.isCustom && !inOwnType)
    return holdsOnlyZeroValues(desired) ? inCustomResource(compared) : REMOVED;
  return isZero(desired) ? zeroValue(compared) : REMOVED;
}

/** For what the manifest declares and the live object lacks. A deletion leaves no author. */
export const judgeAbsence = (compared: ComparedField) => withCause(compared, verdictOnAbsence(compared));
