import { isRecord, mapValues } from "@/lib/kube/documents";
import { withoutBookkeeping } from "@/lib/kube/inventory";
import { isA, type Kind, type KubeObject } from "@/lib/kube/object";
import { below, setAt, valueAt } from "@/lib/kube/pointer";
import { CRDS, SECRETS } from "@/lib/kube/resources";
import { maskedArguments, maskedWithAssigned } from "./assigned-credentials";
import { FREE_FORM, holdsCredential, type Secretness, secretnessOf } from "./credential-names";
import { MASKS, type Mask, newMask } from "./mask";
import { type ReleaseSecrets, secretsOf } from "./release-secrets";
import { hasLostMask, replacementMasker } from "./replaced-secrets";
import { secretData } from "./secret-values";
import { couldBeName, textMasker } from "./text";

const PROCESS_MASK = newMask();

/** A user name such as "postgres" is public where it also names things, and masking it there would give it away. */
const NAMES = /^(apiVersion|kind|name|namespace|\w+Name|image|labels|selector|matchLabels)$/;
/** In one of Fleet's patches, text is shown only in fields that hold no free text, or when it is a number or a switch. */
const FIXED_TEXT = /(Policy|Path|Mode|Class|[tT]ype|protocol|operator|effect|apiGroups|resources|verbs)$/;
const PLAIN_VALUE = /^(true|false|[\d.]{1,5}[a-zA-Z%]{0,2})$/;

type MaskText = (text: string) => string;

/** Where two objects differ, as a JSON pointer into each. */
interface Difference {
  desiredPath: string;
  livePath?: string;
}

const stringsIn = (value: unknown): string[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [String(value)];

export function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  return isRecord(value) ? mapValues(value, (child) => mapLeaves(child, change)) : change(value);
}

/**
 * Masks what an untrusted author calls secret, in a tree that is fit to be shown already. Those values may be guesses, and
 * here they can meet nothing that the author could not read anyway.
 */
export function withProposedMasked<T>(shown: T, proposed: string[]): T {
  const inText = textMasker(proposed, PROCESS_MASK);
  const inNames = textMasker(
    proposed.filter((value) => !couldBeName(value)),
    PROCESS_MASK,
  );
  const walk = (value: unknown, isName: boolean): unknown => {
    if (Array.isArray(value)) return value.map((item) => walk(item, isName));
    if (isRecord(value)) return mapValues(value, (child, key) => walk(child, isName || NAMES.test(key)));
    if (typeof value === "number") return inText(String(value)) === String(value) ? value : inText(String(value));
    if (typeof value !== "string") return value;
    const parts = value.split(new RegExp(`(${MASKS.source})`));
    return parts.map((part, at) => (at % 2 ? part : (isName ? inNames : inText)(part))).join("");
  };
  return walk(shown, false) as T;
}

/** Masks the secret values of some releases in whatever is about to be shown. Masked copies keep their shape. */
export class Masker {
  private readonly paths: Set<string>;
  protected readonly inText: MaskText;
  protected readonly inNames: MaskText;

  constructor(
    private readonly allSecrets: ReleaseSecrets[],
    readonly mask: Mask = PROCESS_MASK,
  ) {
    const fromSecrets = allSecrets.flatMap((releaseSecrets) => releaseSecrets.fromSecrets);
    this.paths = new Set(allSecrets.flatMap((releaseSecrets) => releaseSecrets.paths));
    const secrets = allSecrets.flatMap(secretsOf);
    const known = textMasker(secrets, mask);
    this.inText = (text) => maskedWithAssigned(text, known, mask);
    this.inNames = textMasker([...fromSecrets, ...secrets.filter((value) => !couldBeName(value))], mask);
  }

  values(tree: unknown, path = "", secretness: Secretness = "none"): unknown {
    if (this.paths.has(path)) return this.hidden(tree);
    if (Array.isArray(tree))
      return maskedArguments(
        tree.map((item, index) => this.values(item, below(path, index), secretness)),
        this.mask,
        tree,
      );
    if (!isRecord(tree)) return secretness === "none" ? this.leaf(tree, this.inText) : this.hidden(tree);
    return mapValues(tree, (child, key) => this.values(child, below(path, key), secretnessOf(tree, key, secretness)));
  }

  /**
   * With their differences, what someone typed in the place of a secret value is masked too. The data of the Secrets among
   * `trusted` is searched for in both.
   */
  objects<Side extends KubeObject | undefined>(
    desired: Side,
    live: Side,
    differences: Difference[] = [],
    trusted = [desired, live],
  ): [Side, Side] {
    const credentials = trusted.flatMap((side) => (side ? secretData(side) : []));
    const masker = credentials.length
      ? new Masker([...this.allSecrets, { paths: [], fromSecrets: [], credentials }], this.mask)
      : this;
    const [left, right] = [desired, live].map((side) => side && masker.shownObject(side)) as [Side, Side];
    for (const { desiredPath, livePath } of differences) {
      const value = livePath ? valueAt(right, livePath) : undefined;
      if (livePath && value !== undefined) setAt(right, livePath, this.inPlaceOf(valueAt(left, desiredPath), value));
    }
    return [left, right];
  }

  /** With no release record to say what is secret, any free text in a patch may be. */
  patch(type: Kind, patch: unknown): unknown {
    if (!isRecord(patch)) return this.hidden(patch);
    const masked = this.shownFields(patch, "", (text, key) =>
      NAMES.test(key) || FIXED_TEXT.test(key) || PLAIN_VALUE.test(text) ? text : this.hidden(text),
    ) as object;
    return type.kind === SECRETS.kind ? { ...masked, ...this.maskedData(patch) } : masked;
  }

  private shownObject(original: KubeObject): KubeObject {
    const object = withoutBookkeeping(original);
    const { apiVersion, kind, metadata } = object;
    // A CRD's schema describes credentials and holds none.
    const text = (value: string, key: string) =>
      key === "kind" ? value : (NAMES.test(key) ? this.inNames : this.inText)(value);
    const masked = (
      isA(object, CRDS)
        ? mapLeaves(object, (leaf) => this.leaf(leaf, this.inNames))
        : this.shownFields(object, "", text)
    ) as KubeObject;
    return {
      ...masked,
      ...(isA(object, SECRETS) && this.maskedData({ ...object })),
      apiVersion,
      kind,
      metadata: { ...masked.metadata, name: metadata.name, namespace: metadata.namespace },
    };
  }

  /** `text` gets each string with the name of its field, or of the labels that it is among. */
  private shownFields(value: unknown, key: string, text: (value: string, key: string) => unknown): unknown {
    if (typeof value === "string") return text(value, key);
    if (Array.isArray(value))
      return maskedArguments(
        value.map((item) => this.shownFields(item, key, text)),
        this.mask,
        value,
      );
    if (!isRecord(value)) return this.leaf(value, this.inText);
    const keyOf = (name: string) => {
      if (FREE_FORM.test(key) || key === "annotations") return "";
      return /^(labels|matchLabels|selector)$/.test(key) && !isRecord(value[name]) ? key : name;
    };
    return mapValues(value, (child, name) =>
      holdsCredential(key, value, name) ? this.hidden(child) : this.shownFields(child, keyOf(name), text),
    );
  }

  /** The same bytes get the same mask, whether they stand in `data` or in `stringData`. */
  private maskedData({ data, stringData }: Record<string, unknown>) {
    const masked = (field: unknown, encoding: BufferEncoding) =>
      mapLeaves(field, (leaf) =>
        leaf === null || leaf === "" ? leaf : this.mask(Buffer.from(String(leaf), encoding)),
      );
    return {
      ...(data !== undefined && { data: masked(data, "base64") }),
      ...(stringData !== undefined && { stringData: masked(stringData, "utf8") }),
    };
  }

  private inPlaceOf(desired: unknown, live: unknown) {
    const [desiredText = "", liveText = ""] = [desired, live].map((side) => stringsIn(side).join("\n"));
    if (!hasLostMask(desiredText, liveText)) return live;
    const masked = replacementMasker(desiredText, (text) => String(this.hidden(text)));
    return mapLeaves(live, (leaf) => (typeof leaf === "string" ? masked(leaf) : this.hidden(leaf)));
  }

  private leaf(value: unknown, masked: MaskText) {
    if (typeof value === "string") return masked(value);
    return typeof value === "number" && masked(String(value)) !== String(value) ? this.hidden(value) : value;
  }

  /** A switch or an empty value is no secret, and a number does not get the mask of the same digits in quotes. */
  hidden(value: unknown) {
    return mapLeaves(value, (leaf) => {
      if (typeof leaf === "number") return this.mask(`number ${leaf}`);
      return typeof leaf === "string" && leaf.replace(MASKS, "") ? this.mask(leaf) : leaf;
    });
  }
}
