import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { InputError } from "@/lib/kube/errors";
import type { KubeObject } from "@/lib/kube/object";
import { certificateFile } from "@/lib/webhook/certificate";
import { nowText } from "@/lib/webhook/group";
import type { WebhookAddress } from "@/lib/webhook/manifests";
import type { Role } from "@/lib/webhook/probe";
import type { ServingOptions } from "@/lib/webhook/server";
import { parsePort, print, untilSignalled } from "./run";

/** What the commands of the gate and of the guard share. */

const certDir = (role: Role) => ({ type: "string", default: join(homedir(), ".holdfast", role) }) as const;

export const servingOptions = (role: Role) =>
  ({
    "cert-dir": certDir(role),
    host: { type: "string", default: "127.0.0.1" },
    port: { type: "string" },
    name: { type: "string", multiple: true },
  }) as const;

export const servingOf = (
  values: { host: string; port?: string; name?: string[]; "cert-dir": string },
  defaultPort: number,
): ServingOptions => ({
  host: values.host,
  port: parsePort(values.port) ?? defaultPort,
  certDir: values["cert-dir"],
  names: values.name,
  log: (line) => print(`${nowText()} ${line}`),
});

export async function untilStopped(role: Role, { url, stop }: { url: string; stop(): Promise<void> }, folder: string) {
  print(
    `The ${role} is listening at ${url}\nTo register it: holdfast ${role} install --url ${url} --ca-file ${certificateFile(folder)}`,
  );
  await untilSignalled();
  await stop();
  return 0;
}

export const addressOptions = (role: Role) =>
  ({
    "cert-dir": certDir(role),
    url: { type: "string" },
    service: { type: "string" },
    "ca-file": { type: "string" },
  }) as const;

export function addressOf(
  role: Role,
  values: { url?: string; service?: string; "ca-file"?: string; "cert-dir": string },
): WebhookAddress {
  const { url, service, "ca-file": caFile = certificateFile(values["cert-dir"]) } = values;
  if (!url === !service)
    throw new InputError(`Say where the API server finds the ${role}, with either --url or --service.`);
  if (!existsSync(caFile))
    throw new InputError(
      `There is no certificate at ${caFile}. Run "holdfast ${role} serve" first, or name one with --ca-file.`,
    );
  const caPem = readFileSync(caFile, "utf8");
  if (url?.startsWith("https://")) return { url, caPem };
  const [, namespace, name, port = "443"] = service?.match(/^([^/]+)\/([^:]+)(?::(\d+))?$/) ?? [];
  if (namespace && name) return { service: { namespace, name, port: Number(port) }, caPem };
  throw new InputError(
    url ? "--url must begin with https://" : "--service takes NAMESPACE/NAME or NAMESPACE/NAME:PORT.",
  );
}

export const asYaml = (comments: string[], objects: KubeObject[]) =>
  [
    comments.map((line) => `# ${line}\n`).join(""),
    ...objects.map((object) => stringify(object, { aliasDuplicateObjects: false })),
  ].join("---\n");
