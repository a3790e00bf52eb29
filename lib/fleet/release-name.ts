import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { Address } from "@/lib/kube/object";
import { type BundleDeployment, LABEL } from "./types";
import { isWithin, VERSIONS } from "./version";

export const LONGEST_RELEASE_NAME = 53;
export const LONGEST_LABEL = 63;
const md5 = (text: string, digits: number) => createHash("md5").update(text).digest("hex").slice(0, digits);

function shorten(name: string, longest: number, version: string | undefined) {
  const fits = isWithin(version, VERSIONS.shorteningAtTheLimit) ? name.length < longest : name.length <= longest;
  if (fits) return name;
  const prefix = name.slice(0, longest - 6);
  const hasDash = prefix.endsWith("-") && !isWithin(version, VERSIONS.doublingDashes);
  return `${prefix}${hasDash ? "" : "-"}${md5(name, 5)}`;
}

/** Lower-case letters and digits, with one dash for each run of anything else. */
export const dashed = (text: string) => text.toLowerCase().replace(/[^a-z0-9]+/g, "-");

/** Whether Fleet, from v0.4.0, adds a hash to a name that it makes from this text. */
export const needsHash = (text: string) => /[^a-z0-9/-]/.test(text);

function safeName(text: string, version: string | undefined) {
  const flat = text.replaceAll("/", "-");
  const label = dashed(needsHash(flat) ? `${flat}-${md5(flat, 8)}` : flat).replace(/^-|-$/g, "");
  return label ? shorten(label, LONGEST_RELEASE_NAME, version) : md5(text, 24);
}

/** The release name that an agent derives from a bundle's name. With no version, as the newest does. */
export function defaultReleaseName(bundle: string, version?: string): string {
  if (isWithin(version, "<0.3.5 || 0.5.2")) return bundle;
  return isWithin(version, "<0.5.2") ? shorten(bundle, LONGEST_RELEASE_NAME, version) : safeName(bundle, version);
}

/** The name that the git job gives to the bundle of a folder whose fleet.yaml sets none. */
export function defaultBundleName(repo: string, folder: string, version: string): string {
  const path = posix.join(repo, folder, ".");
  if (isWithin(version, "<0.3.8")) return dashed(path);
  return isWithin(version, "<0.4.0") ? shorten(dashed(path), LONGEST_LABEL, version) : safeName(path, version);
}

function namespaceOf({ spec }: BundleDeployment) {
  return spec?.options?.namespace || spec?.options?.defaultNamespace || "default";
}

/** The release that the agent installs for this deployment. */
export const releaseOf = (deployment: BundleDeployment, agentVersion?: string): Required<Address> => ({
  namespace: namespaceOf(deployment),
  name: deployment.spec?.options?.helm?.releaseName || defaultReleaseName(deployment.metadata.name, agentVersion),
});

/** The one release of this deployment that the agent's garbage collector spares. */
export function sparedRelease(deployment: BundleDeployment, agentVersion: string | undefined): Required<Address> {
  if (!isWithin(agentVersion, VERSIONS.disowningShortenedNames)) return releaseOf(deployment);
  return {
    namespace: namespaceOf(deployment),
    name: deployment.spec?.options?.helm?.releaseName || deployment.metadata.name,
  };
}

/** The release that the agent last reported. */
export function reportedRelease({ status }: BundleDeployment): Required<Address> | undefined {
  const [, namespace, name] = status?.release?.match(/^([^/]+)\/([^:]+)/) ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

export const reportedRevision = ({ status }: BundleDeployment) => Number(status?.release?.split(":")[1]) || undefined;

/** The agent never uninstalls a bundle with such a name; it only forgets the release. */
export const isAgentBundle = (name: string) => name.startsWith("fleet-agent");

/** A fleet.yaml can give its bundle any name, but cannot shed the label of its source. */
export const isFleetsOwn = ({ metadata: { name, labels = {} } }: BundleDeployment) =>
  isAgentBundle(name) && !(LABEL.repo in labels) && !(LABEL.helmOp in labels);

/** The release that the agent will install once it is given what is staged. */
export const stagedReleaseOf = (deployment: BundleDeployment) =>
  releaseOf({ ...deployment, spec: { options: deployment.spec?.stagedOptions } });
