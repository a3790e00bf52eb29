import { parseManifest, partsOf } from "@/lib/helm/manifest";
import { isReleaseSecret, type ReleaseRecord } from "@/lib/helm/release";
import { isRecord } from "@/lib/kube/documents";
import { isA, type KubeObject } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { credentialsWithin } from "./assigned-credentials";
import { isCredentialField, type Secretness, secretnessOf } from "./credential-names";
import { MASKS } from "./mask";
import { isWrittenIn, SHORTEST_SEARCHED } from "./text";

/** Collects the secret values of a release, so that they can be searched for wherever else they stand. */

function leavesOf(value: unknown, secretness: Secretness): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, secretness));
  if (isRecord(value))
    return Object.entries(value).flatMap(([key, child]) => leavesOf(child, secretnessOf(value, key, secretness)));
  return secretness !== "none" && (typeof value === "string" || typeof value === "number") ? [String(value)] : [];
}

/** The scalars of a values tree that are secret: those under a credential's name, or all of them. */
export const secretLeaves = (value: unknown, isSecret: boolean) => leavesOf(value, isSecret ? "all" : "none");

/**
 * A chart's defaults are published with it. Under names such as `createSecretJob` they hold words such as "RuntimeDefault",
 * which must stay readable wherever else they occur.
 */
export function defaultCredentials(value: unknown): string[] {
  if (!isRecord(value)) return Array.isArray(value) ? value.flatMap(defaultCredentials) : [];
  return Object.entries(value).flatMap(([key, child]) =>
    typeof child !== "object" && isCredentialField(value, key) ? secretLeaves(child, true) : defaultCredentials(child),
  );
}

export function secretData(object: KubeObject): string[] {
  if (!isA(object, SECRETS)) return [];
  const decoded = secretLeaves(object.data, true).map((value) => Buffer.from(value, "base64").toString());
  const whole = [...decoded, ...secretLeaves((object as { stringData?: unknown }).stringData, true)];
  return [...whole, ...whole.flatMap(credentialsWithin)];
}

/** A Secret also holds what is public: a certificate, a switch, or the namespace of a service account's token. */
const isPublic = (value: string, { metadata }: KubeObject) =>
  value === metadata.namespace ||
  /^(false\s*)?$/.test(value.replace(MASKS, "")) ||
  (value.startsWith("-----BEGIN CERTIFICATE-----") && !value.includes("PRIVATE KEY"));

/** For Secrets as a cluster has them now, whoever made them. */
export const liveSecretValues = (secrets: readonly KubeObject[]) =>
  secrets
    .filter((secret) => !isReleaseSecret(secret))
    .flatMap((secret) => secretData(secret).filter((value) => !isPublic(value, secret)));

/**
 * The data of these Secrets, and each Helm value that the chart has made a part of it. A configuration file in a Secret
 * has many of the chart's own defaults, so one of those that is a plain word does not count.
 */
export function renderedSecretValues(objects: readonly KubeObject[], values: unknown, defaults: unknown): string[] {
  const data = objects.flatMap(secretData);
  if (!data.length) return [];
  const candidates = [
    ...secretLeaves(values, true),
    ...secretLeaves(defaults, true).filter((text) => /[^a-z]/i.test(text)),
  ];
  const all = data.join("\0");
  return [...data, ...new Set(candidates.filter((text) => text.length >= SHORTEST_SEARCHED && isWrittenIn(all, text)))];
}

/**
 * The secret values of one release. Its record does not say which values came from a `valuesFrom` Secret, so when
 * any may have, all of them count.
 */
export function secretValuesOf(record: ReleaseRecord, mayHoldSecretValues: boolean): string[] {
  const secrets = [record.manifest, ...(record.hooks ?? []).map((hook) => hook.manifest)]
    .flatMap(partsOf)
    // CRDs are most of a large manifest, and slow to parse.
    .filter((part) => /\bkind\W+Secret\b/.test(part))
    .flatMap((part) => parseManifest(part).objects);
  return [
    ...secretLeaves(record.config, mayHoldSecretValues),
    ...defaultCredentials(record.chart.values),
    ...renderedSecretValues(secrets, record.config, record.chart.values),
  ];
}
