import { isDeepStrictEqual } from "node:util";
import { childOf } from "@/lib/kube/pointer";
import { MANIFEST_STATUS, markerAt } from "./bookkeeping";
import { autoscaled } from "./replicas";
import {
  controllerAt,
  equivalent,
  type Finding,
  fieldNameOf,
  lastWriterAt,
  liveSibling,
  ownerAmong,
  type Spot,
} from "./spot";
import { canonicalBase64, isUnset, textOf } from "./values";

const PLACEHOLDER = /^\s*$|placeholder|dummy|change.?me|replace/i;

function injectedCa(spot: Spot): Finding | undefined {
  const { desired, live } = spot;
  if (!live || ownerAmong(spot, "hand") || canonicalBase64(desired) === canonicalBase64(live)) return undefined;
  const text = Buffer.from(textOf(desired), "base64").toString();
  const isMasked = textOf(desired).startsWith("masked-");
  const isCertificate = isMasked || text.includes("-----BEGIN");
  const isInjected = controllerAt(spot) || (!isCertificate && (PLACEHOLDER.test(text) || ownerAmong(spot, "unknown")));
  if (!isInjected) return undefined;
  return {
    verdict: "controller",
    reason: "The certificate authority is injected by a controller.",
    by: lastWriterAt(spot),
  };
}

function aggregatedRules(spot: Spot): Finding | undefined {
  if (!childOf(spot.parent?.desired, "aggregationRule") || !liveSibling(spot, "aggregationRule")) return undefined;
  const reason = "Kubernetes fills in the rules of an aggregated ClusterRole.";
  return { verdict: "controller", reason, by: controllerAt(spot) };
}

const supersededAlias = (spot: Spot) =>
  childOf(spot.parent?.desired, "serviceAccountName") && spot.live === liveSibling(spot, "serviceAccountName")
    ? equivalent("It is the old name of serviceAccountName, and follows that field.")
    : undefined;

const embeddedStatus = ({ desired }: Spot) =>
  isUnset(desired) ? equivalent("The API server gives a claim template a status.") : MANIFEST_STATUS;

const RULES: Record<string, (spot: Spot) => Finding | undefined> = {
  "WebhookClientConfig.caBundle": injectedCa,
  "APIServiceSpec.caBundle": injectedCa,
  "ClusterRole.rules": aggregatedRules,
  "PodSpec.serviceAccount": supersededAlias,
  "PersistentVolumeClaim.status": embeddedStatus,
};

/** For the fields that something other than the manifest is meant to set. */
export function managedAt(spot: Spot): Finding | undefined {
  const rule = spot.livePath === "/spec/replicas" ? autoscaled : RULES[fieldNameOf(spot)];
  if (!rule) return markerAt(spot);
  return isDeepStrictEqual(spot.desired, spot.live) ? undefined : rule(spot);
}
