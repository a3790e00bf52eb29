import { X509Certificate } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { InputError } from "@/lib/base/errors";
import { DAY_MS } from "@/lib/base/time";

/** Nothing renews a pair in a folder. */
const FOLDER_LIFETIME_MS = 10 * 365 * DAY_MS;

export interface KeyPair {
  cert: string;
  key: string;
}

export const certificateFile = (folder: string) => join(folder, "tls.crt");

export async function selfSigned(hosts: string[], lifetimeMs: number): Promise<KeyPair> {
  const { generate } = await import("selfsigned");
  const pems = await generate([{ name: "commonName", value: "holdfast" }], {
    keyType: "ec",
    algorithm: "sha256",
    // A day back, for an API server whose clock is behind.
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + lifetimeMs),
    extensions: [
      { name: "extKeyUsage", serverAuth: true },
      {
        name: "subjectAltName",
        altNames: hosts.map((host) => (isIP(host) ? { type: 7, ip: host } : { type: 2, value: host })),
      },
    ],
  });
  return { cert: pems.cert, key: pems.private };
}

export function uncoveredHost(cert: string, hosts: string[]) {
  const parsed = new X509Certificate(cert);
  return hosts.find((host) => !(isIP(host) ? parsed.checkIP(host) : parsed.checkHost(host)));
}

/** Reads `tls.crt` and `tls.key`, as a mounted TLS Secret has them. */
export function pairInFolder(folder: string, required: string[]): KeyPair {
  const cert = readFileSync(certificateFile(folder), "utf8");
  const uncovered = uncoveredHost(cert, required);
  if (uncovered) {
    throw new InputError(
      `The certificate in ${folder} is not for ${uncovered}. Name another --cert-dir, then install it again.`,
    );
  }
  return { cert, key: readFileSync(join(folder, "tls.key"), "utf8") };
}

export async function fillFolder(folder: string, hosts: string[]) {
  if (existsSync(certificateFile(folder))) return;
  const { cert, key } = await selfSigned(hosts, FOLDER_LIFETIME_MS);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, "tls.key"), key, { mode: 0o600 });
  writeFileSync(certificateFile(folder), cert);
}
