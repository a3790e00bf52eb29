import { unique } from "@/lib/base/collections";
import { MARK } from "@/lib/fleet/agent";
import { givenVersion, withoutKeep } from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { ReleaseRecord } from "@/lib/helm/release";
import { parseValues } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { Address, Secret } from "@/lib/kube/object";
import { below, keysOf, valueAt } from "@/lib/kube/pointer";
import { isSettingName } from "./credential-names";
import { MASKS } from "./mask";
import { secretLeaves, secretValuesOf } from "./secret-values";
import { isWrittenIn } from "./text";

/** What is secret in one release, besides whatever is named like a credential. */
export interface ReleaseSecrets {
  /** The places in its values that came, or may have come, from a `valuesFrom` Secret. */
  paths: string[];
  /** What its newest revision took from them. */
  fromSecrets: string[];
  /** Its other secret values, and the data of the Secrets in its manifests. */
  credentials: string[];
  /** The data of every Secret in its namespaces, as it is now. */
  inNamespace?: string[];
}

export const secretsOf = ({ fromSecrets, credentials, inNamespace = [] }: ReleaseSecrets) => [
  ...fromSecrets,
  ...credentials,
  ...inNamespace,
];

/**
 * For the sentences of a plan or an error, which quote only what the chart was given. The other Secrets of a namespace hold
 * ordinary words too, and would garble them.
 */
export function repeatedIn(given: unknown, releaseSecrets: ReleaseSecrets): ReleaseSecrets {
  const text = releaseSecrets.inNamespace?.length ? JSON.stringify(given) : "";
  return {
    ...releaseSecrets,
    inNamespace: releaseSecrets.inNamespace?.filter((value) => isWrittenIn(text, value.trim())),
  };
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

const PLAIN_VALUE = /^([a-z]{1,12}|v?[\d.]{1,8}[a-z%]{0,2})$/i;

/**
 * The places that only earlier revisions set, and whose values may have come from a Secret. No record says so, and that
 * Secret may be gone. So a value counts as plain only when no Secret has it, and its name is that of a setting, or the
 * release takes nothing from Secrets and it is one word or number.
 */
function droppedPaths([newest, ...earlier]: ReleaseRecord[], hasSources: boolean, inNamespace: string[]) {
  const stillSet = new Set(leafPaths(newest?.config ?? {}));
  const looksPlain = (path: string, value: string) =>
    (isSettingName(keysOf(path).at(-1) ?? "") || (!hasSources && PLAIN_VALUE.test(value))) &&
    !inNamespace.some((data) => data.includes(value) && data.includes(keysOf(path).at(-1) ?? ""));
  return earlier.flatMap(({ config }) =>
    leafPaths(config ?? {}).filter(
      (path) => !stillSet.has(path) && !secretLeaves(valueAt(config, path), true).every((it) => looksPlain(path, it)),
    ),
  );
}

/** `records` are newest first. `sources` are those that `sourcesOf` names, as they were read. */
export function releaseSecretsOf(
  records: ReleaseRecord[],
  sources: ValuesSecret[] | undefined,
  inNamespace: string[] = [],
): ReleaseSecrets {
  const ofBundle = bundleOf(records) ? records : [];
  const [newest] = ofBundle;
  const set = newest ? leafPaths(newest.config ?? {}) : [];
  const current = (newest && sources?.flatMap((source) => pathsSetBy(source, newest) ?? set)) ?? set;
  const dropped = droppedPaths(ofBundle, sources?.length !== 0, inNamespace);
  const valuesAt = (paths: string[]) =>
    records.flatMap(({ config }) =>
      paths.map((path) => valueAt(config, path)).flatMap((value) => (isRecord(value) ? [] : secretLeaves(value, true))),
    );
  return {
    paths: unique([...current, ...dropped]),
    fromSecrets: unique(valuesAt(current)),
    credentials: unique([...valuesAt(dropped), ...records.flatMap((record) => secretValuesOf(record, false))]),
    inNamespace,
  };
}
