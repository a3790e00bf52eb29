import { createHmac, randomBytes } from "node:crypto";
import { bundleOfRelease } from "@/lib/fleet/agent";
import type { BundleDeployment } from "@/lib/fleet/types";
import { parseManifest } from "@/lib/helm/manifest";
import { decodeRecord, encodeRecord, isReleaseSecret, type ReleaseRecord, summarize } from "@/lib/helm/release";
import { isCredentialName, scrubber, secretData, secretLeaves, secretValuesOf } from "@/lib/helm/secret-values";
import { isRecord } from "@/lib/kube/documents";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { isA, type KubeObject, type Secret } from "@/lib/kube/object";
import { CRDS, SECRETS } from "@/lib/kube/resources";
import { takesValuesFromSecret } from "@/lib/plan/plan";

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

/**
 * Replaces secret values with a keyed hash. Within one snapshot equal values stay equal, and since the key is thrown
 * away, a weak password cannot be guessed from its mask.
 */
export class Masker {
  private readonly key = randomBytes(32);

  private readonly mask = (value: string) =>
    `masked-${createHmac("sha256", this.key).update(value).digest("hex").slice(0, 16)}`;

  /** Fleet's objects hold inline Helm values, and a Bundle holds whole files. */
  managementObject(object: KubeObject): KubeObject {
    // The agent's patches and messages quote the objects that it deploys.
    const text = (value: string, key: string) =>
      ["content", "patch", "message", "deployed", "monitored"].includes(key)
        ? this.mask(value)
        : value.replace(/:\/\/([^/@\s]+)@/, (_, login) => `://${this.mask(login)}@`);
    const walk = (value: unknown, key: string): unknown => {
      if (typeof value === "string") return text(value, key);
      if (key === "values" || key === "templateValues") return Array.isArray(value) ? value : this.values(value, false);
      if (Array.isArray(value)) return value.map((item) => walk(item, key));
      return isRecord(value) ? mapValues(value, walk) : value;
    };
    return this.object(walk(object, "") as KubeObject, (unchanged) => unchanged);
  }

  /** One cluster's objects. A chart may have written a release's secret values into any of them. */
  clusterObjects(objects: KubeObject[], deployments: BundleDeployment[]): KubeObject[] {
    const records = new Map<KubeObject, { record: ReleaseRecord; allSecret: boolean }>();
    for (const secret of objects.filter(isReleaseSecret)) {
      const summary = summarize(secret);
      if ("problem" in summary) continue;
      const deployment = deployments.find(({ metadata }) => metadata.name === bundleOfRelease(summary));
      // Only a Fleet release can have taken values from a Secret, and only its newest revision matches the deployment.
      const isCurrent = summary.status === "deployed";
      const allSecret = Boolean(bundleOfRelease(summary)) && (!isCurrent || takesValuesFromSecret(deployment));
      records.set(secret, { record: decodeRecord(secret), allSecret });
    }
    const secrets = [...records.values()].flatMap(({ record, allSecret }) => secretValuesOf(record, allSecret));
    const searched = [...secrets, ...objects.filter((object) => !isReleaseSecret(object)).flatMap(secretData)];
    const replace = scrubber(
      searched.filter((secret) => !HOOK_WORDS.includes(secret)),
      this.mask,
    );
    const scrub = (text: string) => (isOnlyCrds(text) ? text : replace(text));
    return objects.map((object) => {
      const release = records.get(object);
      if (!release) return this.object(object, scrub);
      return {
        ...object,
        data: { release: encodeRecord(this.record(release.record, release.allSecret, scrub)) },
      } as Secret;
    });
  }

  private values(tree: unknown, allSecret: boolean): unknown {
    const secret = new Set(secretLeaves(tree, allSecret));
    const walk = (value: unknown): unknown => {
      if (Array.isArray(value)) return value.map(walk);
      if (isRecord(value)) return mapValues(value, walk);
      return typeof value !== "boolean" && value !== "" && secret.has(String(value)) ? this.mask(String(value)) : value;
    };
    return walk(tree);
  }

  /** A chart's templates and files can hold Secrets in any form, and no plan reads them. */
  private record(record: ReleaseRecord, allSecret: boolean, scrub: Scrub): ReleaseRecord {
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
      info: { status: info.status, first_deployed: info.first_deployed, last_deployed: info.last_deployed },
      chart: { metadata: chart.metadata, values: this.values(chart.values, false) as ReleaseRecord["config"] },
      config: this.values(config, allSecret) as ReleaseRecord["config"],
      manifest: manifest(record.manifest),
      hooks: hooks?.map((hook) => ({ ...hook, manifest: manifest(hook.manifest) })),
    };
  }

  private object(original: KubeObject, scrub: Scrub): KubeObject {
    const object = withoutBookkeeping(original);
    const walk = (value: unknown, key: string): unknown => {
      if (STRUCTURAL.test(key)) return value;
      if (typeof value === "string") return scrub(value);
      if (Array.isArray(value)) return value.map((item) => walk(item, ""));
      if (!isRecord(value)) return value;
      const isCredential =
        typeof value.name === "string" && isCredentialName(value.name) && typeof value.value === "string";
      const isFreeForm = key === "data" || key === "stringData";
      const walked = mapValues(value, (child, name) => walk(child, isFreeForm ? "" : name));
      return isCredential ? { ...walked, value: this.mask(String(value.value)) } : walked;
    };
    const scrubbed = walk(object, "") as KubeObject;
    if (!isA(object, SECRETS)) return scrubbed;
    const { data, stringData } = object as Secret & { stringData?: Record<string, string> };
    const encoded = (value: unknown) =>
      Buffer.from(this.mask(Buffer.from(String(value), "base64").toString())).toString("base64");
    return {
      ...scrubbed,
      type: object.type,
      data: data && mapValues(data, encoded),
      stringData: stringData && mapValues(stringData, (value) => this.mask(String(value))),
    } as KubeObject;
  }
}

const mapValues = (record: Record<string, unknown>, change: (value: unknown, key: string) => unknown) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
