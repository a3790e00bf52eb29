import { isDeepStrictEqual } from "node:util";
import { childOf } from "@/lib/kube/pointer";
import { MANIFEST_STATUS, markerAt } from "./bookkeeping";
import {
  type ComparedField,
  controllerAt,
  equivalent,
  type FieldFinding,
  fieldNameOf,
  lastWriterAt,
  liveSibling,
  ownerAmong,
} from "./compared-field";
import { autoscaled } from "./replicas";
import { canonicalBase64, isUnset, textOf } from "./values";

const PLACEHOLDER = /^\s*$|placeholder|dummy|change.?me|replace/i;

function injectedCa(compared: ComparedField): FieldFinding | undefined {
  const { desired, live } = compared;
  if (!live || ownerAmong(compared, "hand") || canonicalBase64(desired) === canonicalBase64(live)) return undefined;
  const text = Buffer.from(textOf(desired), "base64").toString();
  const isMasked = textOf(desired).startsWith("masked-");
  const isCertificate = isMasked || text.includes("-----BEGIN");
  const isInjected =
    controllerAt(compared) || (!isCertificate && (PLACEHOLDER.test(text) || ownerAmong(compared, "unknown")));
  if (!isInjected) return undefined;
  return {
    verdict: "controller",
    reason: "The certificate authority is injected by a controller.",
    by: lastWriterAt(compared),
  };
}

function aggregatedRules(compared: ComparedField): FieldFinding | undefined {
  if (!childOf(compared.parent?.desired, "aggregationRule") || !liveSibling(compared, "aggregationRule"))
    return undefined;
  const reason = "Kubernetes fills in the rules of an aggregated ClusterRole.";
  return { verdict: "controller", reason, by: controllerAt(compared) };
}

const supersededAlias = (compared: ComparedField) =>
  childOf(compared.parent?.desired, "serviceAccountName") &&
  compared.live === liveSibling(compared, "serviceAccountName")
    ? equivalent("It is the old name of serviceAccountName, and follows that field.")
    : undefined;

const embeddedStatus = ({ desired }: ComparedField) =>
  isUnset(desired) ? equivalent("The API server gives a claim template a status.") : MANIFEST_STATUS;

const RULES: Record<string, (compared: ComparedField) => FieldFinding | undefined> = {
  "WebhookClientConfig.caBundle": injectedCa,
  "APIServiceSpec.caBundle": injectedCa,
  "ClusterRole.rules": aggregatedRules,
  "PodSpec.serviceAccount": supersededAlias,
  "PersistentVolumeClaim.status": embeddedStatus,
};

/** For the fields that something other than the manifest is meant to set. */
export function managedAt(compared: ComparedField): FieldFinding | undefined {
  const rule = compared.livePath === "/spec/replicas" ? autoscaled : RULES[fieldNameOf(compared)];
  if (!rule) return markerAt(compared);
  return isDeepStrictEqual(compared.desired, compared.live) ? undefined : rule(compared);
}
