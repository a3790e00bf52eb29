import { createHmac, randomBytes } from "node:crypto";
import { parseManifest, partsOf } from "@/lib/helm/manifest";
import type { ReleaseRecord } from "@/lib/helm/release";
import { isRecord } from "@/lib/kube/documents";
import { isA, type KubeObject } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";

/** Shorter values, such as "true" or "80", occur everywhere, and replacing them would hide nothing. */
const SHORTEST_SEARCHED = 5;

const CREDENTIAL =
  /passw|passphrase|pwd|secret|token|credential|private|cert|auth|dsn|connection.?string|salt|keys?$|pass$/i;

/** These only point to a credential, or merely sound like one. */
const NO_CREDENTIAL = /secret.?(name|ref)$|^existing\w*secret$|^topologyKey$|^cert.?manager$/i;
/** The names that leave no doubt. */
const SURELY_CREDENTIAL =
  /passw(or)?d$|passphrase$|token$|(?<!by|com)pass$|(api|secret|access|private|encryption|signing|license).?key$|client.?secret$|^secret$|dsn$|connection.?string$/i;

export const isCredentialName = (name: string) => CREDENTIAL.test(name) && !NO_CREDENTIAL.test(name);

const isEnvValue = (parent: Record<string, unknown>, key: string) =>
  key === "value" && typeof parent.name === "string" && isCredentialName(parent.name);

/** For Helm values: whether all below this key is secret. The `key` of a toleration or a selector is a label's name. */
export const isCredentialValue = (parent: Record<string, unknown>, key: string) =>
  key === "key" ? !("operator" in parent || "effect" in parent) : isCredentialName(key) || isEnvValue(parent, key);

/** For objects, whose fields often sound like credentials: whether this very field is one. */
export const isCredentialField = (parent: Record<string, unknown>, key: string) =>
  SURELY_CREDENTIAL.test(key) || isEnvValue(parent, key);

export type Mask = (value: string | Buffer) => string;

export const MASKS = /masked-[0-9a-f]{16}/g;

/** A keyed hash. Equal values stay equal, and since the key is never shown, a weak password cannot be guessed from its mask. */
export function newMask(): Mask {
  const key = randomBytes(32);
  return (value) => `masked-${createHmac("sha256", key).update(value).digest("hex").slice(0, 16)}`;
}

/** The scalars of a values tree that are secret: those under a credential's name, or all of them. */
export function secretLeaves(value: unknown, isSecret: boolean): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => secretLeaves(item, isSecret));
  if (isRecord(value)) {
    return Object.entries(value).flatMap(([key, child]) =>
      secretLeaves(child, isSecret || isCredentialValue(value, key)),
    );
  }
  return isSecret && (typeof value === "string" || typeof value === "number") ? [String(value)] : [];
}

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
  return [...decoded, ...secretLeaves((object as { stringData?: unknown }).stringData, true)];
}

/**
 * The secret values of one release. Its record does not say which values came from a `valuesFrom` Secret, so when
 * any may have, all of them count.
 */
export function secretValuesOf(record: ReleaseRecord, mayHoldSecretValues: boolean): string[] {
  const manifests = [record.manifest, ...(record.hooks ?? []).map((hook) => hook.manifest)];
  return [
    ...secretLeaves(record.config, mayHoldSecretValues),
    ...defaultCredentials(record.chart.values),
    ...manifests
      .flatMap(partsOf)
      // CRDs are most of a large manifest, and slow to parse.
      .filter((part) => /\bkind\W+Secret\b/.test(part))
      .flatMap((part) => parseManifest(part).objects)
      .flatMap(secretData),
  ];
}

const BASE64_RUN = /[A-Za-z0-9+/]{8,}={0,2}/g;
const URL_PASSWORD = /(:\/\/[^/@\s:]*:)([^/@\s]+)@/g;

/** As it is, and as Helm's `urlquery`, `toJson` and `quote` write it. */
function writtenForms(secret: string) {
  const inQuery = new URLSearchParams({ "": secret }).toString().slice(1).replaceAll("*", "%2A").replaceAll("%7E", "~");
  const quoted = JSON.stringify(secret).slice(1, -1);
  const inJson = quoted.replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  return [secret, inQuery, inQuery.replaceAll("+", "%20"), quoted, inJson];
}

/** Returns a function that replaces these values wherever a chart has put them in a text, in base64 too. */
export function scrubber(secrets: string[], mask: (value: string) => string) {
  const searched = secrets.map((secret) => secret.trim()).filter((secret) => secret.length >= SHORTEST_SEARCHED);
  const longestFirst = [...new Set(searched.flatMap(writtenForms))].sort((a, b) => b.length - a.length);
  const encodesOne = (run: string) => {
    const decoded = Buffer.from(run, "base64").toString();
    return searched.some((secret) => decoded.includes(secret));
  };
  return (text: string) =>
    longestFirst.reduce(
      (rest, form) => (rest.includes(form) ? rest.replaceAll(form, () => mask(form)) : rest),
      text
        .replace(URL_PASSWORD, (_, user, password) => `${user}${mask(password)}@`)
        .replace(BASE64_RUN, (run) => (encodesOne(run) ? mask(run) : run)),
    );
}
