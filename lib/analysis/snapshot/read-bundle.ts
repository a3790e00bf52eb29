import { present, unique } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { mergedOptions } from "@/lib/fleet/options";
import {
  BUNDLES,
  type Bundle,
  type BundleDeployment,
  type BundleFile,
  type DeploymentOptions,
} from "@/lib/fleet/types";
import { type Address, addressText, type KubeObject, type Resource, type Secret } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { valuesSources } from "@/lib/masking/values-from";
import { fetchFiles } from "@/lib/render/fetch";
import { savedName, type WantedDownload } from "@/lib/render/fetch/saved";
import { isFetched } from "../upgrade/applied-version";
import { stagedContentOf, stagedFiles } from "../upgrade/staged";
import type { AppliedVersion } from "./read-applied";

/** A Bundle, unless it is gone, and its deployments. */
export interface BundleWithDeployments {
  id: string;
  bundle?: Bundle;
  deployments: readonly BundleDeployment[];
}

/** One version of a bundle's files. `wanted` is set when an agent downloads them, and `files` when they could be read. */
export interface BundleVersion {
  deployment: BundleDeployment;
  wanted?: WantedDownload;
  files?: BundleFile[];
  notes?: string[];
}

/** What plans read of a bundle besides Fleet's objects, not masked. */
export interface BundleParts extends BundleWithDeployments {
  files?: BundleFile[];
  versions: BundleVersion[];
  applied: AppliedVersion[];
  /** The Secrets with the values of the Bundle and of its deployments. */
  valuesSecrets: Secret[];
  /** What `valuesFrom` reads and Fleet copies downstream. */
  copied: KubeObject[];
  problems: string[];
}

/** The options that each of its targets would give a deployment, but for the values in its Secret. */
export const targetOptions = (bundle: Bundle | undefined, version?: string): DeploymentOptions[] =>
  (bundle?.spec?.targets ?? []).flatMap((target) => (bundle ? mergedOptions(bundle, [target], version) : []));

export const contentNameOf = ({ deployment, wanted }: BundleVersion) =>
  wanted ? savedName(deployment, wanted) : stagedContentOf(deployment);

function versionsOf({ bundle, deployments }: BundleWithDeployments): BundleVersion[] {
  const wanting = (deployment: BundleDeployment, options: DeploymentOptions = {}) => ({
    deployment,
    wanted: isFetched(deployment) ? { options, contentId: stagedContentOf(deployment) } : undefined,
  });
  const staged = deployments.filter(stagedContentOf).concat(deployments.filter(isFetched));
  const all = [
    ...deployments
      .slice(0, 1)
      .filter(isFetched)
      .flatMap((each) => targetOptions(bundle).map((options) => wanting(each, options))),
    ...staged.map((deployment) => wanting(deployment, deployment.spec?.stagedOptions)),
  ];
  return [...new Map(all.map((version) => [contentNameOf(version), version])).values()];
}

/** It is saved under the name that Fleet gave it, since masked files would not pass for the gate's copy. */
function asVersion({ deployment: { ...deployment }, options, files }: AppliedVersion): BundleVersion {
  deployment.spec = { ...deployment.spec, stagedDeploymentID: deployment.status?.appliedDeploymentID };
  return {
    deployment,
    files,
    wanted: isFetched(deployment) ? { options, contentId: stagedContentOf(deployment) } : undefined,
  };
}

async function withFiles(source: Source, version: BundleVersion): Promise<BundleVersion> {
  const { deployment, wanted } = version;
  if (!wanted) return { ...version, files: await stagedFiles(source, deployment) };
  const fetched = await fetchFiles(source.find.bind(source), deployment, wanted);
  if ("failure" in fetched) throw new Error(fetched.failure);
  return { ...version, files: fetched.files, notes: fetched.notes };
}

function copiedIn({ bundle, deployments }: BundleWithDeployments) {
  const places = [
    ...deployments.map(({ metadata, spec }) => ({ ...metadata, options: spec?.stagedOptions })),
    ...targetOptions(bundle).map((options) => ({ ...bundle?.metadata, options })),
  ];
  const copies = places.flatMap(({ namespace, options }) =>
    valuesSources(options).flatMap(({ type, name, isCopied }) => (isCopied ? { type, name, namespace } : [])),
  );
  return [...new Map(copies.map((copy) => [`${copy.type.kind} ${addressText(copy)}`, copy])).values()];
}

/** What cannot be read is left out, and plans that need it are unknown. */
export async function readBundle(
  source: Source,
  family: BundleWithDeployments,
  applied: AppliedVersion[],
): Promise<BundleParts> {
  const { bundle, deployments } = family;
  const problems: string[] = [];
  const noted = (error: unknown) => void problems.push(messageOf(error));
  async function findEach<T extends KubeObject>(wanted: (Address & { type: Resource<T> })[]) {
    const found = [];
    for (const { type, namespace, name } of wanted)
      found.push(await source.find(type, { namespace, name }).catch(noted));
    return present<T>(found);
  }

  const [whole] = await findEach(bundle ? [{ ...bundle.metadata, type: BUNDLES }] : []);
  const withValues = present([whole, ...deployments]).filter(({ spec }) => spec?.valuesHash);
  const versions = [];
  for (const version of versionsOf(family)) versions.push((await withFiles(source, version).catch(noted)) ?? version);
  return {
    ...family,
    // A Bundle that has changed meanwhile would get files that do not belong to it.
    files: whole?.metadata.generation === bundle?.metadata.generation ? whole?.spec?.resources : undefined,
    versions: [...applied.map(asVersion), ...versions],
    applied,
    valuesSecrets: await findEach(withValues.map(({ metadata }) => ({ ...metadata, type: SECRETS }))),
    copied: await findEach(copiedIn(family)),
    problems: unique(problems),
  };
}
