import { X509Certificate } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { InputError } from "@/lib/kube/errors";

const VALID_YEARS = 10;

export const certificateFile = (folder: string) => join(folder, "tls.crt");

async function createCertificate(folder: string, hosts: string[]) {
  const { generate } = await import("selfsigned");
  const day = 24 * 3600 * 1000;
  const pems = await generate([{ name: "commonName", value: "holdfast" }], {
    keyType: "ec",
    algorithm: "sha256",
    // A day back, for an API server whose clock is behind.
    notBeforeDate: new Date(Date.now() - day),
    notAfterDate: new Date(Date.now() + VALID_YEARS * 365 * day),
    extensions: [
      { name: "extKeyUsage", serverAuth: true },
      {
        name: "subjectAltName",
        altNames: hosts.map((host) => (isIP(host) ? { type: 7, ip: host } : { type: 2, value: host })),
      },
    ],
  });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, "tls.key"), pems.private, { mode: 0o600 });
  writeFileSync(certificateFile(folder), pems.cert);
}

/** Reads `tls.crt` and `tls.key`, as a mounted TLS Secret has them, or first makes a self-signed pair for these hosts. */
export async function loadCertificate(folder: string, hosts: string[], required: string[]) {
  if (!existsSync(certificateFile(folder))) await createCertificate(folder, hosts);
  const cert = readFileSync(certificateFile(folder), "utf8");
  const parsed = new X509Certificate(cert);
  const uncovered = required.find((host) => !(isIP(host) ? parsed.checkIP(host) : parsed.checkHost(host)));
  if (uncovered) {
    throw new InputError(
      `The certificate in ${folder} is not for ${uncovered}. Name another --cert-dir, then install it again.`,
    );
  }
  return { cert, key: readFileSync(join(folder, "tls.key"), "utf8") };
}
