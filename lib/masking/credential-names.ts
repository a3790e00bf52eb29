import { childOf } from "@/lib/kube/pointer";
import { SECRETS } from "@/lib/kube/resources";

/** What the name of a Helm value, a field or an environment variable says about whether it is secret. */

type Parent = Record<string, unknown>;

const CREDENTIAL =
  /passw|passphrase|pwd|secret|token|credential|private|cert|auth|dsn|connection.?string|salt|keys?$|pass$/i;
/** These only point to a credential, or merely sound like one. */
const NO_CREDENTIAL = /secret.?(name|ref)$|^existing\w*secret$|^topologyKey$|^cert.?manager$/i;
/** The names that leave no doubt. */
const SURELY_CREDENTIAL =
  /passw(or)?d$|passphrase$|token$|(?<!by|com)pass$|(api|secret|access|private|encryption|signing|license).?key$|client.?secret$|^secret$|dsn$|connection.?string$/i;

/** A map with such a name has credentials under names of the user's choice, so no name in it is taken for a setting. */
const MAP_OF_CREDENTIALS = /(passwords?|secrets?|tokens?|credentials?|keys|users|data)$/i;
const SETTING_WORD =
  /^(mode|type|method|policy|strategy|algorithm|issuer|ttl|timeout|interval|duration|length|replicas|count|port|class|level|format|enabled)$/;
/** Charts give these to each workload, also to one named `oauth` or `certController`. */
const WORKLOAD_SETTING =
  /^(image|resources|nodeSelector|tolerations|affinity|provider|\w*[sS]ecurityContext|\w+Probe)$/;

/** Maps whose keys are the user's own. */
export const FREE_FORM = /^(data|binaryData|stringData)$/;

/** `certIssuer` and `AUTH_MODE` have two each. */
export const wordsOf = (name: string) =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());

export const isSettingName = (name: string) => SETTING_WORD.test(wordsOf(name).at(-1) ?? "");

export const soundsLikeCredential = (name: string) => CREDENTIAL.test(name) && !NO_CREDENTIAL.test(name);

export const isCredentialName = (name: string) => soundsLikeCredential(name) && !isSettingName(name);

const isEnvValue = (parent: Parent, key: string) =>
  key === "value" && typeof parent.name === "string" && isCredentialName(parent.name);

/** Below a name such as `auth`, all but the settings is secret. */
export type Secretness = "none" | "all-but-settings" | "all";

/** For Helm values: how much at and below this key is secret. */
export function secretnessOf(parent: Parent, key: string, ofParent: Secretness): Secretness {
  // Charts take whole manifests as values, in lists such as `extraObjects`.
  if (ofParent === "all" || (parent.kind === SECRETS.kind && FREE_FORM.test(key))) return "all";
  // The `key` of a toleration or a selector is a label's name.
  const isNamed = key === "key" ? !("operator" in parent || "effect" in parent) : isCredentialName(key);
  const isInherited = ofParent !== "none" && !isSettingName(key) && !WORKLOAD_SETTING.test(key);
  if (!isNamed && !isInherited && !isEnvValue(parent, key)) return "none";
  return MAP_OF_CREDENTIALS.test(key) ? "all" : "all-but-settings";
}

/** For objects, whose fields often sound like credentials: whether this very field is one. */
export const isCredentialField = (parent: Parent, key: string) =>
  SURELY_CREDENTIAL.test(key) || isEnvValue(parent, key);

/** Whether all of this field of an object is secret, going by names alone. */
export function holdsCredential(parentKey: string, parent: Parent, key: string) {
  // A custom resource can hold a whole Secret. Most other maps with such a name, as a volume's `secret`, only point to one.
  if (typeof parent[key] === "object")
    return (
      /^(credentials|passwords)$/i.test(key) ||
      (childOf(parent[key], "value") !== undefined && isCredentialField(parent, key)) ||
      (parent.kind === SECRETS.kind && FREE_FORM.test(key))
    );
  return FREE_FORM.test(parentKey) ? isCredentialName(key) : isCredentialField(parent, key);
}
