import { createHash } from "node:crypto";
import type { Address } from "@/lib/kube/object";
import type { BundleDeployment } from "./types";
import { isWithin, VERSIONS } from "./version";

const LONGEST = 53;
const md5 = (text: string, digits: number) => createHash("md5").update(text).digest("hex").slice(0, digits);

function shorten(name: string) {
  if (name.length <= LONGEST) return name;
  const prefix = name.slice(0, LONGEST - 6);
  return `${prefix}${prefix.endsWith("-") ? "" : "-"}${md5(name, 5)}`;
}

/** The release name that Fleet derives from a bundle's name. */
export function defaultReleaseName(bundle: string): string {
  const flat = bundle.replaceAll("/", "-");
  const marked = /[^a-z0-9-]/.test(flat) ? `${flat}-${md5(flat, 8)}` : flat;
  const label = marked
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  return label ? shorten(label) : md5(bundle, 24);
}

function namespaceOf({ spec }: BundleDeployment) {
  return spec?.options?.namespace || spec?.options?.defaultNamespace || "default";
}

/** The release that the agent installs for this deployment. */
export const releaseOf = (deployment: BundleDeployment): Required<Address> => ({
  namespace: namespaceOf(deployment),
  name: deployment.spec?.options?.helm?.releaseName || defaultReleaseName(deployment.metadata.name),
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
