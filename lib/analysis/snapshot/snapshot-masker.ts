import { groupBy } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { patchOf, reportedRef } from "@/lib/drift/release/finding";
import { MARK } from "@/lib/fleet/agent";
import { stagedReleaseOf } from "@/lib/fleet/release-name";
import type { BundleDeployment } from "@/lib/fleet/types";
import { parseManifest } from "@/lib/helm/manifest";
import { decodeRevisions, encodeRecord, isReleaseSecret, type ReleaseRecord, releaseIdOf } from "@/lib/helm/release";
import { isRecord, mapValues } from "@/lib/kube/documents";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { addressText, idOf, isA, type KubeObject, type Secret } from "@/lib/kube/object";
import { kindKey } from "@/lib/kube/object-keys";
import { PODS, SECRETS } from "@/lib/kube/resources";
import { newMask } from "@/lib/masking/mask";
import { Masker } from "@/lib/masking/masker";
import { messageMasker } from "@/lib/masking/messages";
import { type ReleaseSecrets, releaseSecretsOf, secretsOf, sourcesOf } from "@/lib/masking/release-secrets";
import { secretData } from "@/lib/masking/secret-values";
import { ValuesKeys, valuesSources } from "@/lib/masking/values-from";
import { quotesContainer } from "@/lib/plan/unready-pods";
import { ObjectMasker } from "./mask-objects";

/** The planner knows a delete hook and Longhorn's setting by these words, so a value that is part of one is not searched for. */
const HOOK_WORDS = "longhorn-manager uninstall delete false";

type Scrub = (text: string) => string;
type ByNamespace<T> = Map<string | null | undefined, T>;
type MaskerOf = (object: KubeObject, releaseNamespace?: string | null) => ObjectMasker;

/** The items of a set stand in the names of its fields. */
const scrubbedFields = (fields: unknown, scrub: Scrub): unknown =>
  isRecord(fields)
    ? Object.fromEntries(
        Object.entries(fields).map(([key, child]) => [
          key.startsWith("v:") ? scrub(key) : key,
          scrubbedFields(child, scrub),
        ]),
      )
    : fields;

const messageMaskerOf = oncePer(({ known }: ObjectMasker) => messageMasker({ secrets: known }));

const onlyPublicWords = messageMasker();

/** For a pod. A program may have got a secret from anywhere, so no search for the known ones is enough. */
function withoutLastWords(value: unknown, key = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutLastWords(item));
  if (!isRecord(value)) return value;
  return typeof value.message === "string" && (key === "terminated" || quotesContainer(value.reason))
    ? { ...value, message: onlyPublicWords(value.message) }
    : mapValues(value, withoutLastWords);
}

/** Masks what a snapshot saves. Equal values stay equal within one snapshot, whose key is then thrown away. */
export class SnapshotMasker {
  private readonly mask = newMask();
  private readonly bundles = new Map<string | undefined, { secret: Set<string>; shown: Set<string> }>();

  constructor(readonly valuesKeys = new ValuesKeys([])) {}

  maskerFor(secrets: string[]) {
    const known = secrets.filter((secret) => !HOOK_WORDS.includes(secret));
    return new ObjectMasker(this.mask, known, this.valuesKeys);
  }

  /**
   * For a bundle's files and values, once its clusters have been masked. A secret value that its saved manifests show,
   * as a name, stays: a chart would render other names from its mask.
   */
  ofBundle(name: string, more: string[]) {
    const { secret, shown } = this.notesOn(name);
    return this.maskerFor([...secret, ...more].filter((value) => !shown.has(value)));
  }

  /** Fleet's objects hold inline Helm values, and a Bundle holds whole files. */
  managementObject<T extends KubeObject>(object: T, masker = this.maskerFor([])): T {
    // The agent's patches and messages quote the objects that it deploys.
    const text = (value: string, key: string) => {
      if (key === "message") return value && messageMaskerOf(masker)(value);
      const isHidden = ["content", "patch", "deployed", "monitored", "valuesHash"].includes(key);
      return isHidden ? value && this.mask(value) : masker.name(value);
    };
    const walk = (value: unknown, key: string): unknown => {
      if (typeof value === "string") return text(value, key);
      if (key === "values" || key === "templateValues") return Array.isArray(value) ? value : masker.values(value);
      if (Array.isArray(value)) return value.map((item) => walk(item, key));
      if (key === "modifiedStatus" && isRecord(value) && isRecord(patchOf(value)))
        return { ...value, patch: JSON.stringify(masker.patch(reportedRef(value), patchOf(value))) };
      return isRecord(value) ? mapValues(value, walk) : value;
    };
    return masker.object(walk(object, "") as KubeObject, (unchanged) => unchanged) as T;
  }

  /**
   * One cluster's objects. A chart may have written a release's secret values into any of them. `inNamespaces` has the data
   * of all Secrets, which is searched for only in their own namespace: much of it is an ordinary word elsewhere.
   */
  clusterObjects(
    objects: KubeObject[],
    deployments: BundleDeployment[],
    inNamespaces: ByNamespace<string[]> = new Map(),
  ): KubeObject[] {
    const secrets = objects.filter((object) => isA(object, SECRETS));
    const secretsById = new Map(secrets.map((secret) => [idOf(secret), secret]));
    const releases = [...groupBy(secrets.filter(isReleaseSecret), releaseIdOf).values()].map((stored) => {
      const { records } = decodeRevisions(stored);
      const sources = sourcesOf(records, deployments);
      const read = sources?.map(({ key, ...address }) => ({ key, secret: secretsById.get(addressText(address)) }));
      return {
        stored,
        bundle: records[0]?.chart.metadata.annotations?.[MARK.bundle],
        releaseSecrets: releaseSecretsOf(records, read, inNamespaces.get(records[0]?.namespace)),
      };
    });
    const maskerOf = this.maskersOn(objects, inNamespaces, [
      ...releases.flatMap(({ releaseSecrets }) => [...releaseSecrets.fromSecrets, ...releaseSecrets.credentials]),
      ...secrets.filter((secret) => !isReleaseSecret(secret)).flatMap(secretData),
      ...objects.flatMap((object) => this.valuesKeys.secretsIn(object)),
    ]);
    const installed = new Set(releases.map(({ bundle }) => bundle));
    for (const deployment of deployments) {
      const { metadata, spec } = deployment;
      // A release's record brings its namespace's Secrets below, and a first install has none.
      const around = installed.has(metadata.name) ? [] : inNamespaces.get(stagedReleaseOf(deployment).namespace);
      for (const value of around ?? []) this.notesOn(metadata.name).secret.add(value);
      const named = valuesSources(spec?.stagedOptions).map(({ name }) => name);
      const sources = named.length ? objects.filter((object) => named.includes(object.metadata.name)) : [];
      for (const value of sources.flatMap((source) => this.valuesKeys.secretsIn(source)))
        this.notesOn(metadata.name).secret.add(value);
    }
    const allSecrets = new Map(
      releases.flatMap(({ stored, releaseSecrets }) => stored.map((secret) => [secret, releaseSecrets])),
    );
    return objects.map((object) => {
      const releaseSecrets = allSecrets.get(object);
      const [record] = releaseSecrets ? decodeRevisions([object]).records : [];
      if (!record || !releaseSecrets) return this.liveObject(object, maskerOf(object));
      const saved = this.record(record, releaseSecrets, maskerOf);
      const { secret, shown } = this.notesOn(record.chart.metadata.annotations?.[MARK.bundle]);
      for (const value of secretsOf(releaseSecrets)) (saved.manifest?.includes(value) ? shown : secret).add(value);
      return { ...withoutBookkeeping(object), data: { release: encodeRecord(saved) } } as Secret;
    });
  }

  /** An object must be masked alike in a manifest, where it may name no namespace, and on the cluster. */
  private maskersOn(objects: KubeObject[], inNamespaces: ByNamespace<string[]>, everywhere: string[]): MaskerOf {
    const clusterWide = new Set(objects.filter(({ metadata }) => !metadata.namespace).map(kindKey));
    const elsewhere = this.maskerFor(everywhere);
    const maskers = new Map(
      [...inNamespaces].flatMap(([name, own]) => (own.length ? [[name, this.maskerFor([...everywhere, ...own])]] : [])),
    );
    return (object, releaseNamespace) =>
      (!clusterWide.has(kindKey(object)) && maskers.get(object.metadata.namespace || releaseNamespace)) || elsewhere;
  }

  private notesOn(bundle: string | undefined) {
    const notes = this.bundles.get(bundle) ?? { secret: new Set<string>(), shown: new Set<string>() };
    this.bundles.set(bundle, notes);
    return notes;
  }

  /** Drift is told from defaults by who set each field. */
  private liveObject(object: KubeObject, masker: ObjectMasker): KubeObject {
    const scrubbed = masker.object(object);
    const masked = isA(object, PODS) ? (withoutLastWords(scrubbed) as KubeObject) : scrubbed;
    const managedFields = object.metadata.managedFields?.map(
      (entry) => scrubbedFields(entry, masker.text) as typeof entry,
    );
    return { ...masked, metadata: { ...masked.metadata, managedFields } };
  }

  /** A chart's templates and files can hold Secrets in any form, and no plan reads them from a record. */
  private record(record: ReleaseRecord, releaseSecrets: ReleaseSecrets, maskerOf: MaskerOf): ReleaseRecord {
    const valuesMasker = new Masker([releaseSecrets], this.mask);
    const manifest = (text: string | null | undefined) => {
      const { objects, unreadable } = parseManifest(text);
      const documents = objects.map((object) => JSON.stringify(maskerOf(object, record.namespace).object(object)));
      return [...documents, ...Array<string>(unreadable).fill("unreadable document")]
        .map((document) => `---\n${document}\n`)
        .join("");
    };
    const { name, namespace, version, info, chart, config, hooks } = record;
    return {
      name,
      namespace,
      version,
      info: {
        status: info.status,
        description: String(info.description).match(/^Rollback to \d+/)?.[0],
        first_deployed: info.first_deployed,
        last_deployed: info.last_deployed,
      },
      chart: { metadata: chart.metadata, values: valuesMasker.values(chart.values) as ReleaseRecord["config"] },
      config: valuesMasker.values(config) as ReleaseRecord["config"],
      manifest: manifest(record.manifest),
      hooks: hooks?.map((hook) => ({ ...hook, manifest: manifest(hook.manifest) })),
    };
  }
}
