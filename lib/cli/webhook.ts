import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { certificateFile } from "@/lib/admission/webhook/certificate";
import type { WebhookName } from "@/lib/admission/webhook/probe";
import { DEFAULT_LEASE_NAMESPACE } from "@/lib/admission/webhook/replica";
import { InputError } from "@/lib/base/errors";
import { addressText } from "@/lib/kube/object";
import { type Flags, repeatedFlag, valueFlag } from "./command";
import { parsePort, untilSignalled } from "./run";
import { TELEMETRY_OPTIONS, telemetryOf } from "./telemetry";

/** What the commands of the gate and of the guard share. */

const NAMESPACE = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";

export function namespaceIn(flag: string, text: string) {
  if (!new RegExp(`^${NAMESPACE}$`).test(text))
    throw new InputError(`${flag} takes the name of a namespace, not "${text}".`);
  return text;
}

export function addressIn(flag: string, what: string, text: string) {
  const [, namespace, name] = text.trim().match(new RegExp(`^(${NAMESPACE})/([a-z0-9.-]{1,253})$`)) ?? [];
  if (!namespace || !name) throw new InputError(`${flag} takes the NAMESPACE/NAME of ${what}.`);
  return { namespace, name };
}

export const certificateOptions = (role: WebhookName) => ({
  "cert-dir": {
    ...valueFlag("The folder in which tls.crt and tls.key are, or are made"),
    default: join(homedir(), ".holdfast", role),
  },
  "cert-secret": valueFlag("The Secret NAMESPACE/NAME in which replicas share them, instead of a folder"),
});

export const certSecretOf = ({ "cert-secret": text }: { "cert-secret"?: string }) =>
  text === undefined ? undefined : addressIn("--cert-secret", "a Secret", text);

export const servingOptions = (role: WebhookName, port: number) => ({
  ...certificateOptions(role),
  ...TELEMETRY_OPTIONS,
  host: { ...valueFlag("The address to listen on"), default: "127.0.0.1" },
  port: { ...valueFlag("The port to listen on"), default: String(port) },
  name: repeatedFlag("A host name for the certificate that it makes"),
  "client-ca-file": valueFlag("Answer only callers with a certificate from the authority in this file"),
  "lease-namespace": {
    ...valueFlag("The namespace of the Lease by which replicas choose a leader"),
    default: DEFAULT_LEASE_NAMESPACE,
  },
});

export function servingOf(role: WebhookName, values: Flags<ReturnType<typeof servingOptions>>) {
  const clientCaFile = values["client-ca-file"];
  const holdsCertificate = (file: string) => existsSync(file) && readFileSync(file).includes("BEGIN CERTIFICATE");
  if (clientCaFile !== undefined && !holdsCertificate(clientCaFile))
    throw new InputError(`--client-ca-file names ${clientCaFile}, and there is no PEM certificate there.`);
  return {
    host: values.host,
    port: parsePort(values.port),
    certDir: values["cert-dir"],
    certSecret: certSecretOf(values),
    clientCaFile,
    names: values.name,
    leaseNamespace: namespaceIn("--lease-namespace", values["lease-namespace"]),
    telemetry: telemetryOf(values, role),
  };
}

export async function untilStopped(
  role: WebhookName,
  { url, stop }: { url: string; stop(): Promise<void> },
  { certDir, certSecret, telemetry: { log } }: ReturnType<typeof servingOf>,
) {
  const trust = certSecret ? `--cert-secret ${addressText(certSecret)}` : `--ca-file ${certificateFile(certDir)}`;
  log(`The ${role} is listening at ${url}`);
  log(`To register it: holdfast ${role} install --url ${url} ${trust}`);
  await untilSignalled();
  await stop();
  return 0;
}

export const unrecorded = (role: WebhookName) =>
  `The ${role} does not answer. Requests that the API server refuses while the ${role} is down are not recorded, and may go ahead once you remove the ${role}.`;
