import { present } from "@/lib/base/collections";
import { isA, isCustomResource, type KubeObject } from "@/lib/kube/object";
import { kindKey, objectKey, refKey } from "@/lib/kube/object-keys";
import { SECRETS, VOLUMES } from "@/lib/kube/resources";
import { textIn, textsIn, wholeOf } from "../references/fields";
import type { Reference } from "../references/reference";
import { STORAGE_CLASSES } from "../storage";
import { isWorkloadKind, wordsGivenTo } from "../workloads";
import type { CheckContext } from "./check";

/** What a reference can rely on although neither the cluster nor the manifest has it. */

const ON_EVERY_CLUSTER = [
  "ServiceAccount default",
  "ConfigMap kube-root-ca.crt",
  "PriorityClass system-cluster-critical",
  "PriorityClass system-node-critical",
];

const ownName = (object: KubeObject) => object.metadata.name;
const at = (path: string) => (object: KubeObject) => textIn(wholeOf(object), path);

/** The Secret that a controller makes for an object, by `kindKey`. */
const SECRET_MAKERS: Record<string, (object: KubeObject) => string | undefined> = {
  "cert-manager.io/Certificate": at("spec.secretName"),
  "external-secrets.io/ExternalSecret": (object) => at("spec.target.name")(object) ?? ownName(object),
  "bitnami.com/SealedSecret": ownName,
  "onepassword.com/OnePasswordItem": ownName,
  "secrets.hashicorp.com/VaultStaticSecret": at("spec.destination.name"),
  "secrets.hashicorp.com/VaultDynamicSecret": at("spec.destination.name"),
  "/Service": ({ metadata }) => metadata.annotations?.["service.beta.openshift.io/serving-cert-secret-name"],
};

const ASKS_CERT_MANAGER = /^(cert-manager\.io\/(cluster-)?issuer|kubernetes\.io\/tls-acme)$/;

function secretsMadeFor(object: KubeObject) {
  const whole = wholeOf(object);
  const asksCertManager = Object.keys(object.metadata.annotations ?? {}).some((name) => ASKS_CERT_MANAGER.test(name));
  return present([
    SECRET_MAKERS[kindKey(object)]?.(object),
    ...textsIn(whole, "spec.secretObjects[].secretName"),
    ...(asksCertManager ? textsIn(whole, "spec.tls[].secretName") : []),
    ...(asksCertManager ? textsIn(whole, "spec.listeners[].tls.certificateRefs[].name") : []),
  ]);
}

const SECRET_TO_MAKE = /(?:--secret-name|create secret (?:generic|tls)) +([\w.-]+)/g;

/** Whether Kubernetes, a bundle that is deployed first, a hook of this deploy or a controller that Holdfast knows provides what the reference names. */
export function isMadeLater({ pairs, hooks, outcomes, upgrade }: CheckContext, reference: Reference): boolean {
  const { type, namespace, name } = reference;
  if (ON_EVERY_CLUSTER.includes(`${type.kind} ${name}`)) return true;
  if (upgrade.awaited?.some((object) => objectKey(object) === refKey({ ...type, namespace, name }))) return true;
  // A class that only pairs claims with volumes made by hand need not exist.
  if (type === STORAGE_CLASSES) return outcomes.index.all(VOLUMES).some(({ spec }) => spec?.storageClassName === name);
  if (hooks.some(({ hook, object }) => hook.stays && objectKey(object) === refKey({ ...type, namespace, name })))
    return true;
  if (!isA({ ...type, metadata: reference }, SECRETS)) return false;
  const beside = [...present(pairs.map(({ after }) => after)), ...hooks.map(({ object }) => object)].filter(
    ({ metadata }) => metadata.namespace === namespace,
  );
  // As the Job of kube-webhook-certgen is told the name of the Secret that it makes.
  const isToldToMake = (object: KubeObject) =>
    object.kind === "Job" &&
    [...wordsGivenTo(object).join(" ").matchAll(SECRET_TO_MAKE)].some(([, made]) => made === name);
  return beside.some((object) => secretsMadeFor(object).includes(name) || isToldToMake(object));
}

/** An object of the new version whose controller or program may make it, which no table says. */
export function possibleMaker({ pairs, hooks }: CheckContext, { type, namespace, name }: Reference) {
  if (!namespace) return undefined;
  const mayMake = (object: KubeObject) =>
    isWorkloadKind(object)
      ? type.kind === SECRETS.kind && wordsGivenTo(object).includes(name) && name !== ownName(object)
      : isCustomResource(object) && name.includes(ownName(object));
  const written = present(pairs.map(({ before, after }) => (!before || isWorkloadKind(before)) && after));
  return [...written, ...hooks.map(({ object }) => object)].find(
    (object) => object.metadata.namespace === namespace && mayMake(object),
  );
}
