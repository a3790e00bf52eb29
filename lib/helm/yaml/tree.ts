import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { isRecord } from "@/lib/kube/documents";
import { Fault, invalid, LIMITS, tooDeep } from "./errors";
import { keyText, type Resolved, resolvePlain, resolveTagged } from "./scalars";

type Node = ParsedNode | null;

const offsetOf = (node: Node) => node?.range[0] ?? 0;

const isMergeKey = (key: Node) =>
  isScalar(key) && key.source === "<<" && (key.tag ? key.tag === "tag:yaml.org,2002:merge" : key.type === "PLAIN");

function resolved(node: Scalar.Parsed): Resolved {
  if (!node.tag) return node.type === "PLAIN" ? resolvePlain(node.source) : node.source;
  const value = resolveTagged(node.source, node.tag);
  if (value === undefined) throw invalid(offsetOf(node), "a value is not of the type that its tag names");
  return value;
}

function jsonScalar(node: Scalar.Parsed) {
  const value = resolved(node);
  if (typeof value !== "number" && typeof value !== "bigint") return value;
  if (!Number.isFinite(Number(value))) throw invalid(offsetOf(node), "Helm and Kubernetes take no .inf or .nan");
  // There is only one zero.
  return Number(value) || 0;
}

/** How much a value holds, with every alias in it written out. */
interface Size {
  values: number;
  characters: number;
}

interface Anchor {
  node: ParsedNode;
  /** Absent while its node is being read. */
  read?: Size & { value: unknown; height: number };
}

/**
 * Turns the syntax trees of one text into JSON values, as `decode.go` of go-yaml v2 does. Aliases are counted before
 * any is written out, so a text that would explode costs no more than its length.
 */
export class TreeReader {
  private readonly anchors = new Map<string, Anchor>();
  private readonly written: Size = { values: 0, characters: 0 };
  private readonly aliased: Size = { values: 0, characters: 0 };
  private deepest = 0;

  document(contents: Node): unknown {
    this.anchors.clear();
    const value = this.value(contents, 0);
    // The copy shares nothing, so that a change at one path never shows at another.
    return this.anchors.size ? JSON.parse(JSON.stringify(value)) : value;
  }

  private value(node: Node, depth: number): unknown {
    if (!node) return null;
    if (isAlias(node)) {
      const { read } = this.anchorOf(node);
      if (!read) throw invalid(offsetOf(node), "an anchor contains itself");
      this.reach(node, depth + read.height);
      this.expand(node, read);
      return read.value;
    }
    if (!node.anchor) return this.content(node, depth);
    const anchor: Anchor = { node };
    this.anchors.set(node.anchor, anchor);
    const before = { ...this.total(), deepest: this.deepest };
    this.deepest = depth;
    const value = this.content(node, depth);
    const { values, characters } = this.total();
    const height = this.deepest - depth;
    anchor.read = { value, height, values: values - before.values, characters: characters - before.characters };
    this.deepest = Math.max(this.deepest, before.deepest);
    return value;
  }

  private content(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): unknown {
    this.written.values++;
    if (isScalar(node)) {
      this.written.characters += node.source.length;
      return jsonScalar(node);
    }
    this.reach(node, depth + 1);
    return isMap(node) ? this.map(node, depth + 1) : node.items.map((item) => this.value(item, depth + 1));
  }

  /** The last entry for a key wins, even one that `<<` brings in. */
  private map(node: YAMLMap.Parsed, depth: number) {
    return Object.fromEntries(
      node.items.flatMap(({ key, value }) =>
        isMergeKey(key) ? this.merged(key, value, depth) : [[this.key(key, depth), this.value(value, depth)]],
      ),
    );
  }

  private merged(key: Node, node: Node, depth: number) {
    const value = this.value(node, depth);
    // Within a list of maps, the first wins.
    const maps = isSeq(node) ? (value as unknown[]).toReversed() : [value];
    if (!maps.every(isRecord)) throw invalid(offsetOf(key), '"<<" takes a map or a list of maps');
    const entries = maps.flatMap((map) => Object.entries(map));
    this.expand(key, { values: entries.length, characters: 0 });
    return entries;
  }

  private key(key: Node, depth: number): string {
    const node = isAlias(key) ? this.anchorOf(key).node : key;
    if (!isScalar(node)) throw invalid(offsetOf(key), "a key is a map or a list, as in a template's unquoted {{ }}");
    const text = keyText(resolved(node));
    if (text === undefined) throw invalid(offsetOf(key), "a key is empty, null or too large a number");
    if (node.anchor) this.value(key, depth);
    else this.written.characters += text.length;
    return text;
  }

  private anchorOf(alias: Alias.Parsed) {
    const anchor = this.anchors.get(alias.source);
    if (!anchor) throw invalid(offsetOf(alias), "an alias has no anchor before it, or a value with * needs quotes");
    return anchor;
  }

  private reach(node: Node, depth: number) {
    if (depth > LIMITS.depth) throw tooDeep(offsetOf(node));
    this.deepest = Math.max(this.deepest, depth);
  }

  private total(): Size {
    const { written, aliased } = this;
    return { values: written.values + aliased.values, characters: written.characters + aliased.characters };
  }

  private expand(node: Node, { values, characters }: Size) {
    this.aliased.values += values;
    this.aliased.characters += characters;
    const { aliasedValues, aliasedMebibytes } = LIMITS;
    if (this.aliased.values <= aliasedValues && this.aliased.characters <= aliasedMebibytes * 2 ** 20) return;
    const most = `${aliasedValues.toLocaleString("en")} values or ${aliasedMebibytes} MiB`;
    throw new Fault(offsetOf(node), `takes the expansion of aliases past the limit of ${most}`, true);
  }
}
