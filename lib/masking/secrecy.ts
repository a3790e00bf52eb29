import { unique } from "@/lib/collections";
import { MARK } from "@/lib/fleet/agent";
import { givenVersion, withoutKeep } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { ReleaseRecord } from "@/lib/helm/release";
import { parseValues } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { Address, Secret } from "@/lib/kube/object";
import { below, valueAt } from "@/lib/kube/pointer";
import { MASKS, secretLeaves, secretValuesOf } from "./secret-values";

/** What is secret in one release, besides whatever is named like a credential. */
export interface Secrecy {
  /** The places in its values that came, or may have come, from a `valuesFrom` Secret. */
  paths: string[];
  /** What its newest revision took from them. */
  fromSecrets: string[];
  /** Its other secret values, and the data of the Secrets in its manifests. */
  credentials: string[];
}

/** A Secret that a deployment takes values from, as it is now. */
export interface ValuesSecret {
  key: string;
  secret?: Secret;
}

const bundleOf = (records: ReleaseRecord[]) =>
  records.map(({ chart }) => chart.metadata.annotations?.[MARK.bundle]).find(Boolean);

/** Once the agent is given other options, nothing tells any more which the newest record was made from. */
function hasOptionsOf(deployment: BundleDeployment, newest: ReleaseRecord | undefined) {
  const { appliedDeploymentID, release } = deployment.status ?? {};
  const optionsIn = (id?: string) => withoutKeep(id?.split("+")[0]).split(":")[1];
  if (optionsIn(appliedDeploymentID) !== optionsIn(givenVersion(deployment))) return false;
  // The agent also reports an ID as applied, with no release, when it failed before Helm wrote a record.
  return Boolean(release) || newest?.info.status !== "deployed";
}

/** The Secrets that a release takes values from, or `undefined` when they are not known and any value may be from one. */
export function sourcesOf(
  records: ReleaseRecord[],
  deployments: readonly BundleDeployment[],
): Required<Address & { key: string }>[] | undefined {
  const bundle = bundleOf(records);
  const deployment = deployments.find(({ metadata }) => metadata.name === bundle);
  if (!deployment) return bundle ? undefined : [];
  if (!hasOptionsOf(deployment, records[0])) return undefined;
  const { helm, downstreamResources } = deployment.spec?.options ?? {};
  return (helm?.valuesFrom ?? []).flatMap(({ secretKeyRef: reference }) => {
    if (!reference) return [];
    const isCopied = downstreamResources?.some(({ name }) => name === reference.name);
    const namespace = (!isCopied && reference.namespace) || (records[0]?.namespace ?? "");
    return [{ namespace, name: reference.name, key: reference.key || "values.yaml" }];
  });
}

/** Helm replaces a list whole, so a list is one leaf. */
export const leafPaths = (tree: unknown, path = ""): string[] =>
  isRecord(tree) ? Object.entries(tree).flatMap(([key, child]) => leafPaths(child, below(path, key))) : [path];

/** Nothing when the Secret does not show what it held at the deploy: a key may have left it since. */
function pathsSetBy({ key, secret }: ValuesSecret, record: ReleaseRecord): string[] | undefined {
  const deployedAt = Date.parse(String(record.info.last_deployed));
  const writes = secret?.metadata.managedFields ?? [];
  const text = secret?.data?.[key];
  // Holdfast saved this snapshot, and masked then what had come from the Secret.
  if (text && !Buffer.from(text, "base64").toString().replace(MASKS, "")) return [];
  if (text === undefined || !writes.length || !writes.every(({ time }) => Date.parse(time ?? "") <= deployedAt)) return;
  try {
    return leafPaths(parseValues(Buffer.from(text, "base64").toString()));
  } catch {
    return undefined;
  }
}

function secretPaths([newest, ...earlier]: ReleaseRecord[], sources: ValuesSecret[] | undefined) {
  if (!newest) return { current: [], dropped: [] };
  const set = leafPaths(newest.config ?? {});
  const current = sources?.flatMap((source) => pathsSetBy(source, newest) ?? set) ?? set;
  // An earlier revision may have had a Secret that this one has not, so a value that is no longer set is unaccounted for.
  const stillSet = new Set(set);
  const dropped = earlier.flatMap(({ config }) => leafPaths(config ?? {})).filter((path) => !stillSet.has(path));
  return { current, dropped };
}

/** `records` are newest first. `sources` are those that `sourcesOf` names, as they were read. */
export function secrecyOf(records: ReleaseRecord[], sources: ValuesSecret[] | undefined): Secrecy {
  const { current, dropped } = secretPaths(bundleOf(records) ? records : [], sources);
  const valuesAt = (paths: string[]) =>
    records.flatMap(({ config }) =>
      paths.map((path) => valueAt(config, path)).flatMap((value) => (isRecord(value) ? [] : secretLeaves(value, true))),
    );
  return {
    paths: unique([...current, ...dropped]),
    fromSecrets: unique(valuesAt(current)),
    credentials: unique([...valuesAt(dropped), ...records.flatMap((record) => secretValuesOf(record, false))]),
  };
}
