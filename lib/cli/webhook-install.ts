import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import { certificateFile } from "@/lib/admission/webhook/certificate";
import { PROBE_PATIENCE_MS, PROBE_PAUSE_MS, type WebhookName } from "@/lib/admission/webhook/probe";
import { defineRecords, hasMatchConditions } from "@/lib/admission/webhook/register";
import { trustedAt } from "@/lib/admission/webhook/shared-certificate";
import { InputError } from "@/lib/base/errors";
import { decodeFile } from "@/lib/base/file-text";
import type { KubeClient } from "@/lib/kube/client";
import { GROUP } from "@/lib/kube/holdfast-group";
import { isSelfAllowed } from "@/lib/kube/identity";
import { type Address, addressText, type KubeObject } from "@/lib/kube/object";
import { type Crd, SECRETS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { type Flags, switchFlag, valueFlag } from "./command";
import { KUBECONFIG_OPTIONS } from "./options";
import { print } from "./run";
import { wholeNumber } from "./telemetry";
import { certificateOptions, certSecretOf } from "./webhook";

/** On the certificate's Secret, which lives as long as the Helm release does. */
const HIGHEST_ONCE = `${GROUP}/installed-once`;

export const installOptions = (role: WebhookName) => ({
  ...certificateOptions(role),
  url: valueFlag(`The URL at which the API server finds the ${role}`),
  service: valueFlag("Its Service, as NAMESPACE/NAME[:PORT], instead of a URL"),
  "ca-file": valueFlag("The certificate to trust. Default: the one in --cert-dir"),
  wait: { ...valueFlag("How many seconds to try to reach it"), default: String(PROBE_PATIENCE_MS / 1000) },
  once: valueFlag(`Leave a lifted ${role} lifted, unless this number is higher than at any earlier install`),
  "dry-run": switchFlag("Print the objects, and create none"),
});

export const CONFIRM_OPTIONS = {
  yes: switchFlag("Do not ask for confirmation"),
  "dry-run": switchFlag("Print what it would do, and change nothing"),
};

export const REMOVE_OPTIONS = {
  ...KUBECONFIG_OPTIONS,
  ...CONFIRM_OPTIONS,
  "if-allowed": switchFlag("Do nothing, and succeed, if RBAC forbids it. The Helm chart uses this"),
};

type InstallFlags = Flags<ReturnType<typeof installOptions>>;

function placeOf(role: WebhookName, { url, service }: InstallFlags) {
  if (!url === !service)
    throw new InputError(`Say where the API server finds the ${role}, with either --url or --service.`);
  if (url?.startsWith("https://")) return { url };
  const [, namespace, name, port = "443"] = service?.match(/^([^/]+)\/([^:]+)(?::(\d+))?$/) ?? [];
  if (namespace && name) return { service: { namespace, name, port: Number(port) } };
  throw new InputError(
    url ? "--url must begin with https://" : "--service takes NAMESPACE/NAME or NAMESPACE/NAME:PORT.",
  );
}

function trustedInFile(role: WebhookName, file: string) {
  if (existsSync(file)) return decodeFile(readFileSync(file));
  throw new InputError(
    `There is no certificate at ${file}. Run "holdfast ${role} serve" first, or name one with --ca-file.`,
  );
}

async function trustedInSecret(role: WebhookName, client: KubeClient, secret: Address, patienceMs: number) {
  for (const until = Date.now() + patienceMs; Date.now() < until; await sleep(PROBE_PAUSE_MS)) {
    const trusted = await trustedAt(client, secret);
    if (trusted) return trusted;
  }
  throw new InputError(`No ${role} has put its certificate into the Secret ${addressText(secret)}. Is one running?`);
}

/** Reads the flags that both install commands take. */
export async function installing(role: WebhookName, client: KubeClient, flags: InstallFlags) {
  const once = flags.once === undefined ? undefined : wholeNumber("--once", flags.once, 1, 1_000_000);
  const place = placeOf(role, flags);
  const patienceMs = wholeNumber("--wait", flags.wait, 1, 3600) * 1000;
  const secret = certSecretOf(flags);
  if (secret && flags["ca-file"]) throw new InputError("Give either --cert-secret or --ca-file.");
  if (once && !secret) throw new InputError("--once needs --cert-secret, to remember its number in.");
  const caPem = secret
    ? await trustedInSecret(role, client, secret, patienceMs)
    : trustedInFile(role, flags["ca-file"] ?? certificateFile(flags["cert-dir"]));

  async function unlessLifted({ name, crds }: { name: string; crds: Crd[] }, install: () => Promise<void>) {
    const marks = once && secret ? (await client.get(SECRETS, secret)).metadata.annotations : undefined;
    // A rollback brings back a lower number, and must not undo a lift either.
    const wasInstalled = once !== undefined && once <= Number(marks?.[HIGHEST_ONCE]);
    if (wasInstalled && !(await client.find(VALIDATING_WEBHOOKS, { name }))) {
      await defineRecords(client, crds);
      return print(`The ${role} was lifted, and stays lifted. To register it again, give --once a higher number.`);
    }
    await install();
    if (once && secret && !wasInstalled)
      await client.patch(SECRETS, secret, { metadata: { annotations: { [HIGHEST_ONCE]: String(once) } } });
    if (!(await hasMatchConditions(client)))
      print(`This API server is older than 1.28, so the ${role} cannot stop a bundle from deploying an approval.`);
  }
  return { address: { ...place, caPem }, patienceMs, unlessLifted };
}

/** For `remove --if-allowed`. */
export async function mayNotRemove(client: KubeClient, name: string) {
  const access = { verb: "delete", group: "admissionregistration.k8s.io", resource: VALIDATING_WEBHOOKS.plural, name };
  const isAllowed = await isSelfAllowed(client, access);
  if (!isAllowed) print(`This account may not remove ${name}, so nothing was changed.`);
  return !isAllowed;
}

export const pointsLeft = (other: "gate" | "guard", there: string) =>
  `Recovery points keep their volumes for ever unless a ${other} ends them. List them with "holdfast restore ${there}", and end each with --end.`;

export const asYaml = (comments: string[], objects: KubeObject[]) =>
  [
    comments.map((line) => `# ${line}\n`).join(""),
    ...objects.map((object) => stringify(object, { aliasDuplicateObjects: false })),
  ].join("---\n");
