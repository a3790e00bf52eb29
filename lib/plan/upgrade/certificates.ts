import { isDeepStrictEqual } from "node:util";
import { present, someOf, unique } from "@/lib/base/collections";
import { isA, type KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey } from "@/lib/kube/object-keys";
import { SECRETS, SERVICES } from "@/lib/kube/resources";
import { described } from "../object-outcomes";
import { backendsOf } from "../references/backends";
import { fieldsAt, textIn, wholeOf } from "../references/fields";
import { referencesOfPods } from "../references/of-pods";
import type { CheckContext, UpgradeCheck, UpgradeFinding } from "./check";
import { keyMadeAnew } from "./credentials";
import { entriesAround } from "./entries";
import { isMadeLater } from "./made-later";
import { usersOf } from "./references";
import { deletedByHelm } from "./removals";

/** A certificate that a chart signs anew does no harm as long as those who trust it are renewed with it. */

const CERTIFICATE = "-----BEGIN CERTIFICATE-----";
const CLIENTS = ["webhooks[].clientConfig", "spec.conversion.webhook.clientConfig", "spec"];

/** A certificate, or the private key beside one. A key on its own may sign or encrypt what is stored. */
export function isOfCertificate(context: CheckContext, holder: KubeObject, field: string) {
  const entries = entriesAround(context, holder).after ?? {};
  const value = entries[field.replace(/^data\./, "")] ?? "";
  const hasCertificate = Object.values(entries).some((text) => text.includes(CERTIFICATE));
  return value.includes(CERTIFICATE) || (hasCertificate && value.includes("PRIVATE KEY-----"));
}

function renewalOf(context: CheckContext, secret: KubeObject) {
  const { before = {}, after = {} } = entriesAround(context, secret);
  return Object.keys(before)
    .map((key) => after[key]?.includes(CERTIFICATE) && keyMadeAnew(context, secret, key))
    .find(Boolean);
}

/** The clients of `caller` that check a server with this Secret against a fixed `caBundle`. */
function fixedTrustIn(context: CheckContext, caller: KubeObject, secret: KubeObject) {
  const { outcomes, pairOf } = context;
  const pair = pairOf(caller);
  const isInjected = Object.keys({ ...caller.metadata.annotations, ...pair?.after?.metadata.annotations }).some(
    (name) => name.includes("inject-ca"),
  );
  const bundles = (object: KubeObject | undefined) =>
    CLIENTS.flatMap((path) => fieldsAt(wholeOf(object), `${path}.caBundle`));
  const follows =
    pair &&
    (pair.unknown?.paths.some((path) => path.endsWith("/caBundle")) ||
      !isDeepStrictEqual(bundles(pair.before), bundles(pair.after)) ||
      !bundles(pair.after).length);
  if (isInjected || follows) return [];
  return CLIENTS.flatMap((path) => fieldsAt(wholeOf(caller), path)).filter((client) => {
    const address = { namespace: textIn(client, "service.namespace"), name: textIn(client, "service.name") };
    const service = textIn(client, "caBundle") && outcomes.index.find(SERVICES, address);
    const needs = service
      ? backendsOf(outcomes.index, service).flatMap(({ workload }) => referencesOfPods(workload))
      : [];
    return needs.some(({ type, ...metadata }) => objectKey({ ...type, metadata }) === objectKey(secret));
  });
}

const secretOf = (object: KubeObject) =>
  kindKey(object) === "cert-manager.io/Certificate" ? textIn(wholeOf(object), "spec.secretName") : undefined;

/** cert-manager leaves the Secret of a deleted Certificate, so its users work until it expires. */
export const checkRenewals: UpgradeCheck = (context) =>
  deletedByHelm(context).flatMap((dropped): UpgradeFinding[] => {
    const name = secretOf(dropped);
    if (!name) return [];
    const { namespace } = dropped.metadata;
    if (isMadeLater(context, { type: SECRETS, namespace, name, field: "" })) return [];
    const hurts = unique(usersOf(context, { ...SECRETS, metadata: { namespace, name } }).map(({ user }) => user));
    if (!hurts.length && context.seesCluster()) return [];
    const users = hurts.length ? `${someOf(hurts.map(described))} still uses it` : "Who uses it could not be seen";
    const text = `${described(dropped)} goes, so nothing renews the certificate in the Secret ${name}. ${users}.`;
    const fix = "Keep the Certificate, or see that something else renews that Secret.";
    return [{ code: "secret-changed", risk: "unknown", object: dropped, field: "spec.secretName", hurts, text, fix }];
  });

export const checkCertificates: UpgradeCheck = (context) => {
  const renewed = context.continued
    .map(({ after }) => after)
    .filter((it) => isA(it, SECRETS) && renewalOf(context, it));
  if (!renewed.length) return [];
  const scope = context.seesCluster() ? "" : " in the release";
  const callers = context.outcomes.index.objects.filter(({ kind }) =>
    /WebhookConfiguration$|^APIService$|^CustomResourceDefinition$/.test(kind),
  );
  const findings = renewed.flatMap((secret) => {
    const isSure = renewalOf(context, secret) === "surely";
    return present(
      callers.map((caller): UpgradeFinding | undefined => {
        const [client] = context.outcomes.goes(caller) ? [] : fixedTrustIn(context, caller, secret);
        return (
          client && {
            code: "secret-changed",
            risk: isSure ? "outage" : "unknown",
            object: caller,
            field: `${client.path}.caBundle`,
            text: `The certificate in ${described(secret)} ${isSure ? "is" : "may be"} signed anew at each render, and ${described(caller)} goes on trusting the old one.`,
            fix: "Give the chart a fixed certificate, or let the same template write the caBundle.",
          }
        );
      }),
    );
  });
  const checked = `The certificate in ${someOf(renewed.map(described))} may be signed anew, and no webhook or API${scope} is left trusting the old one.`;
  return findings.length ? findings : [{ checked }];
};
