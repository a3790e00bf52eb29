import { createHash } from "node:crypto";
import type { Deployment } from "./types";

const LONGEST = 53;

const md5 = (text: string, digits: number) => createHash("md5").update(text).digest("hex").slice(0, digits);

/** Makes a name that Helm accepts, as Fleet does for bundles and for releases that have no name of their own. */
export function helmName(given: string) {
  const flat = given.replaceAll("/", "-");
  const marked = /[^a-z0-9-]/.test(flat) ? `${flat}-${md5(flat, 8)}` : flat;
  const name = (marked.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  return name.length <= LONGEST ? name : `${name.slice(0, LONGEST - 6).replace(/-$/, "")}-${md5(name, 5)}`;
}

export const releaseAddress = ({ metadata, spec: { options } }: Deployment) => ({
  namespace: options?.namespace || options?.defaultNamespace || "default",
  name: options?.helm?.releaseName || helmName(metadata.name),
});
