import { groupBy } from "@/lib/collections";
import { patchOf, reportedRef } from "@/lib/drift/release/finding";
import { type Secrecy, secrecyOf, sourcesOf } from "@/lib/drift/secrecy";
import { holdsCredential, Veil } from "@/lib/drift/veil";
import type { BundleDeployment } from "@/lib/fleet/types";
import { maskedArguments, maskedAssignments } from "@/lib/helm/assigned-credentials";
import { parseManifest } from "@/lib/helm/manifest";
import { decodeRevisions, encodeRecord, isReleaseSecret, type ReleaseRecord, releaseIdOf } from "@/lib/helm/release";
import { newMask, scrubber, secretData } from "@/lib/helm/secret-values";
import { isRecord, mapValues } from "@/lib/kube/documents";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { addressText, idOf, isA, type KubeObject, type Secret } from "@/lib/kube/object";
import { CRDS, SECRETS } from "@/lib/kube/resources";

/** Plans follow these fields from object to object. A value that also serves as a name is public already. */
const STRUCTURAL =
  /^(apiVersion|kind|group|plural|scope|uid|name|namespace|\w+Name|volumeHandle|driver|provisioner|image|path|storage|size|phase|labels|selector|matchLabels|ownerReferences|finalizers|rules|failurePolicy|persistentVolumeReclaimPolicy|whenDeleted|helm\.sh\/.*|meta\.helm\.sh\/.*)$/;

/** The planner knows a delete hook and Longhorn's setting by these words, so a value that is part of one is not searched for. */
const HOOK_WORDS = "longhorn-manager uninstall delete false";

/** Some charts keep their CRDs in a ConfigMap, and the planner reads their names there. */
function isOnlyCrds(text: string) {
  if (!text.includes(CRDS.kind)) return false;
  const { objects, unreadable } = parseManifest(text);
  return !unreadable && objects.length > 0 && objects.every((object) => isA(object, CRDS));
}

type Scrub = (text: string) => string;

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

/** Masks what a snapshot saves. Equal values stay equal within one snapshot, whose key is then thrown away. */
export class Masker {
  private readonly mask = newMask();
  private readonly byName = new Veil([], this.mask);

  /** Fleet's objects hold inline Helm values, and a Bundle holds whole files. */
  managementObject(object: KubeObject): KubeObject {
    // The agent's patches and messages quote the objects that it deploys.
    const text = (value: string, key: string) =>
      ["content", "patch", "message", "deployed", "monitored"].includes(key)
        ? this.mask(value)
        : value.replace(/:\/\/([^/@\s]+)@/, (_, login) => `://${this.mask(login)}@`);
    const walk = (value: unknown, key: string): unknown => {
      if (typeof value === "string") return text(value, key);
      if (key === "values" || key === "templateValues") return Array.isArray(value) ? value : this.byName.values(value);
      if (Array.isArray(value)) return value.map((item) => walk(item, key));
      if (key === "modifiedStatus" && isRecord(value) && isRecord(patchOf(value)))
        return { ...value, patch: JSON.stringify(this.byName.patch(reportedRef(value), patchOf(value))) };
      return isRecord(value) ? mapValues(value, walk) : value;
    };
    return this.object(walk(object, "") as KubeObject, (unchanged) => unchanged);
  }

  /** One cluster's objects. A chart may have written a release's secret values into any of them. */
  clusterObjects(objects: KubeObject[], deployments: BundleDeployment[]): KubeObject[] {
    const secrets = objects.filter((object) => isA(object, SECRETS));
    const secretsById = new Map(secrets.map((secret) => [idOf(secret), secret]));
    const releases = [...groupBy(secrets.filter(isReleaseSecret), releaseIdOf).values()].map((stored) => {
      const { records } = decodeRevisions(stored);
      const sources = sourcesOf(records, deployments);
      const read = sources?.map(({ key, ...address }) => ({ key, secret: secretsById.get(addressText(address)) }));
      return { stored, secrecy: secrecyOf(records, read) };
    });
    const searched = [
      ...releases.flatMap(({ secrecy }) => [...secrecy.fromSecrets, ...secrecy.credentials]),
      ...secrets.filter((secret) => !isReleaseSecret(secret)).flatMap(secretData),
    ];
    const replace = scrubber(
      searched.filter((secret) => !HOOK_WORDS.includes(secret)),
      this.mask,
    );
    const scrub = (text: string) => (isOnlyCrds(text) ? text : maskedAssignments(replace(text), this.mask));
    const secrecies = new Map(releases.flatMap(({ stored, secrecy }) => stored.map((secret) => [secret, secrecy])));
    return objects.map((object) => {
      const secrecy = secrecies.get(object);
      const [record] = secrecy ? decodeRevisions([object]).records : [];
      if (!record || !secrecy) return this.liveObject(object, scrub);
      return {
        ...withoutBookkeeping(object),
        data: { release: encodeRecord(this.record(record, secrecy, scrub)) },
      } as Secret;
    });
  }

  /** Drift is told from defaults by who set each field. */
  private liveObject(object: KubeObject, scrub: Scrub): KubeObject {
    const masked = this.object(object, scrub);
    const managedFields = object.metadata.managedFields?.map((entry) => scrubbedFields(entry, scrub) as typeof entry);
    return { ...masked, metadata: { ...masked.metadata, managedFields } };
  }

  /** A chart's templates and files can hold Secrets in any form, and no plan reads them. */
  private record(record: ReleaseRecord, secrecy: Secrecy, scrub: Scrub): ReleaseRecord {
    const veil = new Veil([secrecy], this.mask);
    const manifest = (text: string | null | undefined) => {
      const { objects, unreadable } = parseManifest(text);
      const documents = objects.map((object) => JSON.stringify(this.object(object, scrub)));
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
      chart: { metadata: chart.metadata, values: veil.values(chart.values) as ReleaseRecord["config"] },
      config: veil.values(config) as ReleaseRecord["config"],
      manifest: manifest(record.manifest),
      hooks: hooks?.map((hook) => ({ ...hook, manifest: manifest(hook.manifest) })),
    };
  }

  private object(original: KubeObject, scrub: Scrub): KubeObject {
    const object = withoutBookkeeping(original);
    const walk = (value: unknown, key: string): unknown => {
      if (STRUCTURAL.test(key)) return value;
      if (typeof value === "string") return scrub(value);
      if (Array.isArray(value))
        return maskedArguments(
          value.map((item) => walk(item, "")),
          this.mask,
        );
      if (!isRecord(value)) return value;
      const isFreeForm = key === "data" || key === "stringData";
      return mapValues(value, (child, name) =>
        !isA(object, CRDS) && holdsCredential(key, value, name) && !(typeof child === "string" && isOnlyCrds(child))
          ? this.byName.hidden(child)
          : walk(child, isFreeForm ? "" : name),
      );
    };
    const scrubbed = walk(object, "") as KubeObject;
    if (!isA(object, SECRETS)) return scrubbed;
    const { data, stringData } = object as Secret & { stringData?: Record<string, string> };
    // An empty key is how a chart leaves a value to a controller.
    const encoded = (value: unknown) =>
      value && Buffer.from(this.mask(Buffer.from(String(value), "base64"))).toString("base64");
    return {
      ...scrubbed,
      type: object.type,
      data: data && mapValues(data, encoded),
      stringData: stringData && mapValues(stringData, (value) => value && this.mask(String(value))),
    } as KubeObject;
  }
}
