import { parseManifest } from "@/lib/helm/manifest";
import { isRecord, mapValues } from "@/lib/kube/documents";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CONFIG_MAPS, type ConfigMap, CRDS, SECRETS } from "@/lib/kube/resources";
import { maskedArguments } from "@/lib/masking/assigned-credentials";
import { holdsCredential } from "@/lib/masking/credential-names";
import type { Mask } from "@/lib/masking/mask";
import { Masker, mapLeaves } from "@/lib/masking/masker";
import type { ValuesKeys } from "@/lib/masking/values-from";

/** Plans follow these fields from object to object. A value that also serves as a name is public already. */
const STRUCTURAL =
  /^(apiVersion|group|plural|uid|name|namespace|\w+Name|volumeHandle|driver|provisioner|image|path|storage|size|labels|selector|matchLabels|ownerReferences|finalizers|apiGroups|apiVersions|resources|resourceNames|verbs|host|helm\.sh\/.*|meta\.helm\.sh\/.*)$/;

/** These take one of Kubernetes' own words, such as `Retain`, which a Secret may happen to hold too. */
const FIXED_WORD = /^(kind|scope|phase|failurePolicy|persistentVolumeReclaimPolicy|whenDeleted)$/;

export const holdsFixedWord = (key: string, value: unknown) =>
  FIXED_WORD.test(key) && typeof value === "string" && /^[A-Z][A-Za-z\d]{0,62}$/.test(value);

/** All below these is a name. Below the others, as in a custom resource's `storage`, there can be credentials. */
const MAP_OF_NAMES = /^(labels|selector|matchLabels|ownerReferences)$/;

/** Some charts keep their CRDs in a ConfigMap, and the planner reads their names there. */
function isOnlyCrds(text: string) {
  if (!text.includes(CRDS.kind)) return false;
  const { objects, unreadable } = parseManifest(text);
  return !unreadable && objects.length > 0 && objects.every((object) => isA(object, CRDS));
}

export const holdsNames = (key: string, value: unknown) =>
  MAP_OF_NAMES.test(key) || (STRUCTURAL.test(key) && [value].flat().every((item) => typeof item !== "object"));

const base64 = (text: string) => Buffer.from(text).toString("base64");

/** Masks objects so that they can still be planned from: the fields that plans follow stay, and Secrets stay valid. */
export class ObjectMasker extends Masker {
  constructor(
    mask: Mask,
    readonly known: string[],
    private readonly valuesKeys?: ValuesKeys,
  ) {
    super([{ paths: [], fromSecrets: [], credentials: known }], mask);
  }

  readonly text = (text: string) => (isOnlyCrds(text) ? text : this.inText(text));

  readonly name = (text: string) => this.inNames(text);

  object(original: KubeObject, scrub = this.text): KubeObject {
    const object = withoutBookkeeping(original);
    const masked = this.fields(object, { scrub, byName: !isA(object, CRDS) }) as ConfigMap;
    if (isA(object, SECRETS)) return { ...masked, type: object.type, ...this.secretFields(object) } as KubeObject;
    if (!isA(object, CONFIG_MAPS) || !isRecord(object.data)) return masked;
    const data = mapValues(object.data, (value, key) => this.asValues(object, key, value) ?? masked.data?.[key]);
    return { ...masked, data } as KubeObject;
  }

  /** For an object, or a part of one. A CRD's schema describes credentials and holds none, so it is not masked `byName`. */
  fields(tree: unknown, { scrub = this.text, byName = true } = {}): unknown {
    const walk = (value: unknown, key: string): unknown => {
      if (holdsFixedWord(key, value)) return value;
      if (holdsNames(key, value))
        return mapLeaves(value, (leaf) => (typeof leaf === "string" ? this.name(leaf) : leaf));
      if (typeof value === "string") return scrub(value);
      if (Array.isArray(value))
        return maskedArguments(
          value.map((item) => walk(item, "")),
          this.mask,
          value,
        );
      if (!isRecord(value)) return value;
      const isFreeForm = key === "data" || key === "stringData";
      return mapValues(value, (child, name) =>
        byName && holdsCredential(key, value, name) && !(typeof child === "string" && isOnlyCrds(child))
          ? this.hidden(child)
          : walk(child, isFreeForm ? "" : name),
      );
    };
    return walk(tree, "");
  }

  /** An empty key is how a chart leaves a value to a controller. */
  private secretFields(secret: KubeObject & { data?: unknown; stringData?: unknown }) {
    const masked = (key: string, value: Buffer) => this.asValues(secret, key, value) ?? this.mask(value);
    const each = (field: unknown, change: (key: string, value: string) => string) =>
      isRecord(field) ? mapValues(field, (value, key) => value && change(key, String(value))) : this.hidden(field);
    return {
      data: each(secret.data, (key, value) => base64(masked(key, Buffer.from(value, "base64")))),
      stringData: each(secret.stringData, (key, value) => masked(key, Buffer.from(value))),
    };
  }

  /** What a `valuesFrom` reads stays a map of values. The comment keeps texts unequal that differ only in their layout. */
  private asValues(object: KubeObject, key: string, text: unknown) {
    const values = this.valuesKeys?.valuesAt(object, key, String(text));
    if (!values) return undefined;
    const masked = isA(object, SECRETS) ? this.hidden(values) : this.values(values);
    return `# ${this.mask(String(text))}\n${JSON.stringify(masked)}\n`;
  }
}
