import { parseStoredYaml, type Values } from "@/lib/helm/yaml";
import { isRecord, mapValues } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { isCredentialName } from "@/lib/masking/credential-names";
import { secretData, secretValuesOf } from "@/lib/masking/secret-values";
import { type Choices, withBranchingValues } from "./branching-values";
import { listed } from "./file-readers";
import type { ObjectMasker } from "./mask-objects";

const SECRET_FIELD = /^\/(data|stringData)(\/|$)/;
const ENV_VALUE = /\/env\/\d+\/value$/;

/** `patch` stands for anything that changes another object. */
export type Purpose = "kustomization" | "patch" | "other";

/** Masks a bundle's plain YAML: manifests, values, patches and kustomizations. */
export class DocumentMasker {
  /**
   * `found` gets each value that is surely secret. A patch need not say what kind it changes, so in a bundle that
   * `hasSecrets` it may change one.
   */
  constructor(
    private readonly masker: ObjectMasker,
    private readonly found: Set<string>,
    private readonly hasSecrets: boolean,
    private readonly choices: Choices,
  ) {}

  /** The text itself when there is nothing to mask and no comment, which could hold anything. */
  text(text: string, purpose: Purpose) {
    let documents: unknown[];
    try {
      documents = parseStoredYaml(text);
    } catch {
      return this.masker.mask(text);
    }
    const masked = documents.map((document) => JSON.stringify(this.document(document, purpose)));
    const isSame = masked.every((json, at) => json === JSON.stringify(documents[at]));
    return isSame && !/(^|\s)#/.test(text) ? text : `${masked.join("\n---\n")}\n`;
  }

  /** A `KEY=VALUE` of one of kustomize's generators. */
  assignment(line: string, isSecret: boolean) {
    const [, key, value = line] = line.match(/^([^=#]+)=([\s\S]*)$/) ?? [];
    if (key && !isSecret && !isCredentialName(key)) return `${key}=${this.masker.text(value)}`;
    return `${key ? `${key}=` : ""}${this.secret(value.replace(/^(["'])([\s\S]*)\1$/, "$2"))}`;
  }

  secret<T extends string | Buffer>(value: T) {
    this.found.add(value.toString());
    return value.length ? this.masker.mask(value) : "";
  }

  private document(document: unknown, purpose: Purpose): unknown {
    if (Array.isArray(document)) return document.map((item) => this.document(item, purpose));
    if (!isRecord(document)) return this.masker.hidden(document);
    if (purpose === "kustomization") return this.kustomization(document);
    if (typeof document.op === "string" && typeof document.path === "string") return this.operation(document);
    if (typeof document.kind === "string" && document.apiVersion) return this.manifest(document);
    const isSecret = this.hasSecrets && (document.data || document.stringData);
    if (isSecret)
      return { ...this.manifest({ ...document, apiVersion: "v1", kind: "Secret" }), ...this.typeOf(document) };
    if (purpose === "patch" || document.spec) return this.masker.fields(document);
    const defaults = { name: "", version: 0, info: { status: "" }, chart: { metadata: {}, values: document } };
    for (const secret of secretValuesOf(defaults, false)) this.found.add(secret);
    return withBranchingValues(document, this.masker.values(document), this.choices, this.masker.text);
  }

  private typeOf({ apiVersion, kind }: Values) {
    return { apiVersion, kind };
  }

  private manifest(document: Values): object {
    if (Array.isArray(document.items) && String(document.kind).endsWith("List"))
      return { ...document, items: this.document(document.items, "other") };
    if (document.kind === "SecretGenerator") return this.generator(document, true) as object;
    const metadata = isRecord(document.metadata) ? document.metadata : undefined;
    const type = { apiVersion: String(document.apiVersion), kind: String(document.kind) };
    // A patch need not have a name.
    const object = { ...document, ...type, metadata: metadata ?? {} } as unknown as KubeObject;
    for (const secret of secretData(object)) this.found.add(secret);
    const masked = this.masker.object(object);
    return { ...masked, metadata: metadata && masked.metadata };
  }

  private operation({ value, ...operation }: Values) {
    const path = String(operation.path);
    const key = path.slice(path.lastIndexOf("/") + 1);
    const isSecret = (this.hasSecrets && SECRET_FIELD.test(path)) || ENV_VALUE.test(path);
    if (isSecret || (typeof value === "string" && isCredentialName(key) && path.includes("/data/")))
      return { ...operation, value: this.masker.hidden(value) };
    return { ...operation, value: (this.masker.fields({ [key]: value }) as Values)[key] };
  }

  private generator(generator: unknown, isSecret: boolean) {
    if (!isRecord(generator)) return generator;
    const literals = listed(generator.literals).map((line) => this.assignment(String(line), isSecret));
    return { ...generator, ...(literals.length > 0 && { literals }) };
  }

  /** Several of its lists take either a file's name or that file's text. */
  private kustomization(document: Values) {
    const inline = (item: unknown): unknown => {
      if (typeof item === "string") return /\n|: |^[[{]/.test(item) ? this.text(item, "patch") : this.masker.text(item);
      if (!isRecord(item)) return item;
      const { patch, valuesInline } = item;
      return {
        ...(this.masker.fields(item) as Values),
        ...(typeof patch === "string" && { patch: this.text(patch, "patch") }),
        ...(isRecord(valuesInline) && { valuesInline: this.masker.values(valuesInline) }),
      };
    };
    return mapValues(document, (value, key) => {
      if (!Array.isArray(value)) return (this.masker.fields({ [key]: value }) as Values)[key];
      return value.map((item) => (key.endsWith("Generator") ? this.generator(item, key[0] === "s") : inline(item)));
    });
  }
}
