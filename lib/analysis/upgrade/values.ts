import { present } from "@/lib/base/collections";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { Source } from "@/lib/cluster/source";
import type { BundleDeployment, DeploymentOptions, ValuesReference } from "@/lib/fleet/types";
import { LABEL } from "@/lib/fleet/types";
import { mergeMaps, parseHelmYaml, type Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { type Address, addressText, type KubeObject, type Resource } from "@/lib/kube/object";
import { CONFIG_MAPS, type ConfigMap, SECRETS } from "@/lib/kube/resources";
import { leafPaths, type ReleaseSecrets } from "@/lib/masking/release-secrets";
import { secretLeaves } from "@/lib/masking/secret-values";

export interface ValuesContext {
  source: Source;
  /** Absent when the cluster cannot be read. */
  reader?: ObjectReader;
  deployment: BundleDeployment;
  options: DeploymentOptions;
  release: Required<Address>;
  /** Whether Fleet has copied the `downstreamResources` beside the deployment yet. */
  isStaged: boolean;
  /** The cluster's other deployments that are about to be deployed anew. */
  changing: BundleDeployment[];
}

export interface ValuesLayer {
  /** "Secret shop/values" */
  from: string;
  isSecret: boolean;
  values: Values;
}

export interface GivenValues {
  values: Values;
  /** Those of `valuesFrom`. */
  layers: ValuesLayer[];
  releaseSecrets: ReleaseSecrets;
}

const lists = ({ status }: BundleDeployment, { kind }: Resource, { name, namespace }: Address) =>
  status?.resources?.some((it) => it.kind === kind && it.name === name && it.namespace === namespace);

type Deployed = Pick<ValuesContext, "deployment" | "options" | "release" | "isStaged">;

/** Each entry of `valuesFrom`, in the agent's order, with where it is read. */
export function referencesOf({ deployment: { metadata }, options, release, isStaged }: Deployed) {
  const located = (type: Resource, { name, namespace, key }: ValuesReference) => {
    const isCopied = Boolean(
      options.downstreamResources?.some(
        (copied) => copied.name === name && copied.kind.toLowerCase() === type.kind.toLowerCase(),
      ),
    );
    // The agent refreshes its copy before it deploys, so the one downstream is out of date.
    const upstream = isStaged ? metadata.namespace : metadata.labels?.[LABEL.bundleNamespace];
    const address = { name, namespace: (isCopied ? upstream : namespace) || release.namespace };
    return { type, address, isCopied, key: key || "values.yaml" };
  };
  return (options.helm?.valuesFrom ?? []).flatMap(({ configMapKeyRef, secretKeyRef }) =>
    present([configMapKeyRef && located(CONFIG_MAPS, configMapKeyRef), secretKeyRef && located(SECRETS, secretKeyRef)]),
  );
}

async function referenced(site: ValuesContext, { type, address, isCopied }: ReturnType<typeof referencesOf>[number]) {
  const { source, reader } = site;
  const writer = !isCopied && site.changing.find((other) => lists(other, type, address));
  if (writer)
    throw new Error(
      `The chart takes values from ${type.kind} ${addressText(address)}, which the bundle ${writer.metadata.name} is about to deploy anew`,
    );
  const lookedUp = isCopied ? { live: await source.find(type, address) } : await reader?.look(type, address);
  if (lookedUp?.live) return lookedUp.live;
  const problem = !lookedUp || "doubt" in lookedUp ? "cannot be read" : "does not exist";
  throw new Error(`The chart takes values from ${type.kind} ${addressText(address)}, which ${problem}`);
}

function valuesIn(object: KubeObject, key: string): Values {
  const where = `${object.kind} ${addressText(object.metadata)}`;
  const stored = (object as ConfigMap).data?.[key];
  if (stored === undefined) throw new Error(`The chart takes values from ${where}, which has no key ${key}`);
  const text = object.kind === SECRETS.kind ? Buffer.from(stored, "base64").toString() : stored;
  try {
    // The agent reads only the first document.
    const [values = {}] = parseHelmYaml(text);
    if (isRecord(values)) return values;
  } catch {}
  throw new Error(`The chart takes values from ${where}, whose key ${key} is not a YAML map`);
}

export const mergedLayers = (inline: Values | undefined, layers: { values: Values }[]) =>
  layers.reduce((earlier, layer) => mergeMaps(earlier, layer.values), inline ?? {});

/** The inline values, under those of `valuesFrom` in the agent's order. Throws a sentence when one cannot be read. */
export async function givenValues(site: ValuesContext): Promise<GivenValues> {
  const layers = await Promise.all(
    referencesOf(site).map(async (reference) => ({
      from: `${reference.type.kind} ${addressText(reference.address)}`,
      isSecret: reference.type === SECRETS,
      values: valuesIn(await referenced(site, reference), reference.key),
    })),
  );
  const secret = layers.filter(({ isSecret }) => isSecret).map((layer) => layer.values);
  const merged = mergedLayers(site.options.helm?.values, layers);
  return {
    values: merged,
    layers,
    releaseSecrets: {
      paths: secret.flatMap((layer) => leafPaths(layer)),
      fromSecrets: secretLeaves(secret, true),
      credentials: secretLeaves(merged, false),
    },
  };
}
