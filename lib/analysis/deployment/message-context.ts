import { present, unique } from "@/lib/base/collections";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { Source } from "@/lib/cluster/source";
import { MARK } from "@/lib/fleet/agent";
import { contentOf } from "@/lib/fleet/progress";
import { releaseOf } from "@/lib/fleet/release-name";
import { type BundleDeployment, LABEL, type ListedResource } from "@/lib/fleet/types";
import { parseManifest } from "@/lib/helm/manifest";
import { decodeRevisions, type ReleaseRecord } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { publicWordsIn } from "@/lib/masking/messages";
import { leafPaths, secretsOf } from "@/lib/masking/release-secrets";
import { secretLeaves } from "@/lib/masking/secret-values";
import { couldBeName, isWrittenIn } from "@/lib/masking/text";
import { readReleaseSecrets } from "../drift-scan/history";
import { givenOptions } from "../upgrade/staged";
import { givenValues, referencesOf } from "../upgrade/values";
import { readFileFacts } from "./bundle-files";

/** What is public and what is secret in the messages about one deployment. */
export interface ReleaseKnowledge {
  publicWords: Set<string>;
  secrets: string[];
  /** Set when its release, its values and its namespaces' Secrets were all read. */
  isComplete: boolean;
  /** Set when the secrets in the bundle's files are known too. The agent's error can quote those. */
  knowsFiles: boolean;
  /** When its values were last written. A message from before may quote ones that are gone. */
  valuesWrittenAt: number;
  /** The objects and hooks of its newest revision. The agent lists none of a release that failed. */
  recorded: ListedResource[];
}

/** The names that Fleet's own objects give for a deployment. */
export function namesOf(deployment: BundleDeployment) {
  const { metadata, status } = deployment;
  const { namespace, name } = releaseOf(deployment);
  const objects = [status?.resources, status?.nonReadyStatus, status?.modifiedStatus].flatMap((some) => some ?? []);
  return present([
    metadata.name,
    metadata.labels?.[LABEL.bundleNamespace],
    namespace,
    name,
    ...objects.flatMap((object) => [object.kind, object.namespace, object.name]),
  ]);
}

const objectsIn = ({ manifest, hooks, namespace }: ReleaseRecord): ListedResource[] =>
  [manifest, ...(hooks ?? []).map((hook) => hook.manifest)]
    .flatMap((text) => parseManifest(text).objects)
    .map(({ kind, metadata }) => ({ kind, name: metadata.name, namespace: metadata.namespace || namespace || "" }));

function writtenAt(object: KubeObject | undefined) {
  const times = (object?.metadata.managedFields ?? []).map(({ time }) => Date.parse(time ?? ""));
  return times.length ? Math.max(...times) : Number.POSITIVE_INFINITY;
}

async function readValues(source: Source, reader: ObjectReader | undefined, deployment: BundleDeployment) {
  const options = await givenOptions(source, deployment);
  const site = { source, reader, deployment, options, release: releaseOf(deployment), isStaged: true, changing: [] };
  const inline = options.helm?.values ?? {};
  const given = await givenValues(site).catch(() => undefined);
  const holders = await Promise.all([
    ...(deployment.spec?.valuesHash ? [source.find(SECRETS, deployment.metadata)] : []),
    ...referencesOf(site).map(async ({ type, address, isCopied }) =>
      isCopied ? source.find(type, address) : (await reader?.look(type, address))?.live,
    ),
  ]);
  return {
    isComplete: given !== undefined,
    values: given?.values ?? inline,
    secrets: given ? secretsOf(given.releaseSecrets) : secretLeaves(inline, false),
    writtenAt: Math.max(0, ...holders.map(writtenAt)),
  };
}

async function readRelease(source: Source, reader: ObjectReader, deployment: BundleDeployment) {
  const release = releaseOf(deployment);
  const { records, corrupt } = decodeRevisions(await reader.revisions(release));
  const recorded = records.slice(0, 1).flatMap(objectsIn);
  const namespaces = [release, ...recorded, ...(deployment.status?.resources ?? [])].map((one) => one.namespace);
  const beside = source.fleet().deploymentsOn(source.fleet().clusterIdOf(deployment));
  const secrets = secretsOf(await readReleaseSecrets(reader, records, beside, namespaces));
  return { isComplete: !corrupt.length, records, recorded, secrets };
}

/** `reader` is absent when the cluster cannot be read. Never rejects. */
export async function readKnowledge(
  source: Source,
  reader: ObjectReader | undefined,
  deployment: BundleDeployment,
): Promise<ReleaseKnowledge> {
  const [files, values, release] = await Promise.all([
    readFileFacts(source, deployment, contentOf(deployment)),
    readValues(source, reader, deployment).catch(() => undefined),
    reader && readRelease(source, reader, deployment).catch(() => undefined),
  ]);
  const recorded = release?.recorded ?? [];
  const names = [...namesOf(deployment), ...present(recorded.flatMap(({ kind, name }) => [kind, name]))];
  // Only a render tells which values the chart puts into a Secret, so one that no revision has yet may be such a value.
  const rendered = (release?.records ?? []).map(({ manifest }) => manifest).join("\n");
  const unrendered = secretLeaves(values?.values, true).filter((value) => !isWrittenIn(rendered, value));
  const secrets = [files?.secrets, values?.secrets, release?.secrets, unrendered].flatMap((some) => some ?? []);
  const commit = deployment.metadata.labels?.[LABEL.commit];
  const isRecorded =
    commit && release?.records.some(({ chart }) => chart.metadata.annotations?.[MARK.commit] === commit);
  return {
    publicWords: publicWordsIn([...names, ...(files?.publicTexts ?? []), ...leafPaths(values?.values ?? {})]),
    // A mask in the place of a name would tell what it stands for.
    secrets: unique(secrets).filter((value) => !(couldBeName(value) && names.some((name) => name.includes(value)))),
    isComplete: Boolean(values?.isComplete && release?.isComplete),
    // A HelmOp has no files but a published chart.
    knowsFiles: Boolean((files && !files.isKustomized) || isRecorded || deployment.spec?.helmChartOptions),
    valuesWrittenAt: values?.writtenAt ?? Number.POSITIVE_INFINITY,
    recorded,
  };
}
