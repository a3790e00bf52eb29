import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Source } from "@/lib/cluster/source";
import { matchesValues } from "@/lib/fleet/progress";
import { type BundleDeployment, type BundleFile, CONTENTS, type DeploymentOptions } from "@/lib/fleet/types";
import { SECRETS } from "@/lib/kube/resources";
import { filesOfContent, LARGEST_CONTENT_MIB } from "@/lib/plan/content";

/** Reads what Fleet has staged for a deployment. Each function throws a sentence when it cannot. */

export const NO_CONTENT = "The bundle's files cannot be found: there is no Content";

/** Every cluster that gets a version has the same files. */
const FILES = new LRUCache<string, BundleFile[]>({ maxSize: 2 * LARGEST_CONTENT_MIB * 2 ** 20 });

export const stagedContentOf = ({ spec }: BundleDeployment) => spec?.stagedDeploymentID?.split(":")[0] ?? "";

async function withValues(
  source: Source,
  deployment: BundleDeployment,
  key: "values" | "stagedValues",
  options: DeploymentOptions = {},
): Promise<DeploymentOptions> {
  const { metadata, spec } = deployment;
  if (spec?.waitingForValues) throw new Error("Fleet has lost the deployment's Helm values, and waits for them");
  if (!spec?.valuesHash) return options;
  const secret = await source.find(SECRETS, metadata);
  if (!secret) throw new Error(`The Secret ${metadata.name} with the deployment's Helm values cannot be found`);
  if (!matchesValues(deployment, secret))
    throw new Error(`The Secret ${metadata.name} does not hold the Helm values that the deployment names`);
  const text = Buffer.from(secret.data?.[key] ?? "", "base64").toString();
  try {
    return { ...options, helm: { ...options.helm, values: (text && JSON.parse(text)) || undefined } };
  } catch {
    throw new Error(`The Helm values in the Secret ${metadata.name} are not JSON`);
  }
}

export const stagedOptions = (source: Source, deployment: BundleDeployment) =>
  withValues(source, deployment, "stagedValues", deployment.spec?.stagedOptions);

/** Not for a deployment whose upgrade is held: its Secret already has the new values under both keys. */
export const givenOptions = (source: Source, deployment: BundleDeployment) =>
  withValues(source, deployment, "values", deployment.spec?.options);

export function filesIn(content: string): BundleFile[] {
  const key = createHash("sha256").update(content).digest("hex");
  const known = FILES.get(key);
  if (known) return known;
  const { files, size } = filesOfContent(content);
  FILES.set(key, files, { size });
  return files;
}

export async function stagedFiles(source: Source, deployment: BundleDeployment): Promise<BundleFile[]> {
  const name = stagedContentOf(deployment);
  const content = (await source.find(CONTENTS, { name }))?.content;
  if (content === undefined) throw new Error(`${NO_CONTENT} ${name}`);
  return filesIn(content);
}
