import { isDeepStrictEqual } from "node:util";
import { someOf, unique } from "@/lib/base/collections";
import { releaseOf } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import type { Values } from "@/lib/helm/yaml";
import { mapValues } from "@/lib/kube/documents";
import { addressText, idOf, isA, type KubeObject } from "@/lib/kube/object";
import { childOf } from "@/lib/kube/pointer";
import { CONFIG_MAPS, type ConfigMap, SECRETS } from "@/lib/kube/resources";
import { Masker } from "@/lib/masking/masker";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";
import type { StandIns, Variant } from "@/lib/masking/stand-ins";
import type { Lookup, RenderInput, WithheldLeaf } from "@/lib/render/types";
import type { Untrusted } from "./types";
import { mergedLayers, referencesOf, type ValuesContext, type ValuesLayer } from "./values";

/**
 * What an untrusted chart is given. It can spell out whatever it gets, in any encoding and even by which objects it
 * renders, so it gets only what Holdfast shows to a viewer, and stand-ins for the rest.
 */

/** Even the keys, and whether a Secret parses, tell of it. Of those that the deployed version reads, a viewer sees as much. */
export function requireDeployedSources(site: ValuesContext) {
  const deployment = site.source.fleet().find(BUNDLE_DEPLOYMENTS, idOf(site.deployment));
  const deployed = deployment
    ? referencesOf({ ...site, deployment, options: deployment.spec?.options ?? {}, release: releaseOf(deployment) })
    : [];
  const added = referencesOf(site).find((reference) => !deployed.some((it) => isDeepStrictEqual(it, reference)));
  if (added)
    throw new Error(
      `The chart takes values from ${added.type.kind} ${addressText(added.address)}, and the deployed version does not. A review does not read it, so only the gate can plan this, after the merge`,
    );
}

/** A Secret or ConfigMap with its keys, and with none of its values. */
function withStandIns(object: KubeObject, standIns: StandIns, variant: Variant): KubeObject {
  const { apiVersion, kind, metadata, data, binaryData, type } = object as ConfigMap & { type?: string };
  const replaced = (field: string, entries: Record<string, string> | undefined, encoding: BufferEncoding = "utf8") =>
    entries &&
    (mapValues(entries, (value, key) => {
      const real = Buffer.from(String(value ?? ""), encoding).toString();
      return Buffer.from(standIns.for(`${kind} ${idOf(object)} ${field} ${key}`, real, variant)).toString(encoding);
    }) as Record<string, string>);
  const { name, namespace, uid = "", creationTimestamp = "" } = metadata;
  const [labels, annotations] = [replaced("labels", metadata.labels), replaced("annotations", metadata.annotations)];
  const content = {
    type,
    binaryData: replaced("binaryData", binaryData, "base64"),
    data: replaced("data", data, isA(object, SECRETS) ? "base64" : "utf8"),
  };
  return {
    apiVersion,
    kind,
    metadata: { ...replaced("metadata", { uid, creationTimestamp }), name, namespace, labels, annotations },
    ...content,
  };
}

/** Any other kind can repeat a secret in any field, so a chart learns only that there is none. */
function withheldLookup(lookup: Lookup, standIns: StandIns, variant: Variant, kinds: Set<string>): Lookup {
  return async (type, address) => {
    const found = await lookup(type, address);
    if (!found?.length) return found;
    kinds.add(type.kind);
    const objects = found.map((object): KubeObject => ({ ...object, ...type }));
    const hasEntries = (object: KubeObject) => isA(object, SECRETS) || isA(object, CONFIG_MAPS);
    return objects.every(hasEntries) ? objects.map((it) => withStandIns(it, standIns, variant)) : undefined;
  };
}

function differingLeaves(first: unknown, second: unknown, keys: string[] = []): WithheldLeaf[] {
  if (first === second) return [];
  if (typeof first !== "object" || !first) return [{ keys, isText: typeof first === "string" }];
  return Object.entries(first).flatMap(([key, child]) => differingLeaves(child, childOf(second, key), [...keys, key]));
}

const doubtAbout = (sources: string[]) =>
  `A review withholds the secret values of ${someOf(unique(sources))}, and the chart may render something else with the real ones.`;

export interface RealInput {
  input: RenderInput;
  /** Those of `valuesFrom`, or else the values that Helm reuses. */
  layers: ValuesLayer[];
  allSecrets: ReleaseSecrets[];
}

/** The input of an untrusted render. `doubts` has what is unknown whatever the chart does with its values. */
export function withheldInput({ standIns, otherValues }: Untrusted, { input: real, layers, allSecrets }: RealInput) {
  const { lookup, options } = real;
  const inline = options.helm?.values;
  const masker = new Masker(allSecrets);
  const shown = layers.map((layer, at) => {
    const masked = layer.isSecret ? masker.hidden(layer.values) : masker.values(layer.values);
    const as = (variant: Variant) => ({ values: standIns.within(`${at}`, layer.values, masked, variant) as Values });
    const [first, second] = [as("first"), as("second")];
    return { from: layer.from, first, second, leaves: differingLeaves(first.values, second.values) };
  });
  const withheld = shown.filter(({ leaves }) => leaves.length);
  const kinds = new Set<string>();
  const inputFor = (variant: Variant, own: Values | undefined) => ({
    values: mergedLayers(
      own,
      shown.map((layer) => layer[variant]),
    ),
    lookup: lookup && withheldLookup(lookup, standIns, variant, kinds),
  });
  const input: RenderInput = {
    ...real,
    // A failure can quote none of them, and would show by its masks which of its words are right guesses.
    secrets: [],
    ...inputFor("first", inline),
    withheld: {
      ...inputFor("second", otherValues ?? inline),
      kinds: () => [...kinds].sort(),
      inValues: withheld.length
        ? { leaves: withheld.flatMap(({ leaves }) => leaves), doubt: doubtAbout(withheld.map(({ from }) => from)) }
        : undefined,
    },
  };
  // Fleet's own templates have had these already, and may have asked what they are.
  const doubts = otherValues ? [doubtAbout(["the Cluster's templateValues or annotations"])] : [];
  const hasOtherValues = doubts.length + withheld.length > 0;
  return { input, doubts, hasOtherValues, hasWithheld: () => hasOtherValues || kinds.size > 0 };
}
