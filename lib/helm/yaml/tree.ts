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

/**
 * Turns the syntax trees of one text into JSON values, as `decode.go` of go-yaml v2 does. An alias is read again and
 * not shared, so that a change at one path never shows at another.
 */
export class TreeReader {
  private readonly anchors = new Map<string, ParsedNode>();
  /** An anchor's name can be given again, so each alias keeps the node that it first meant. */
  private readonly targets = new Map<Alias, ParsedNode>();
  /** The aliases that are being read, outermost first. */
  private readonly following: Alias.Parsed[] = [];
  private readonly aliased = { values: 0, characters: 0 };

  document(contents: Node): unknown {
    this.anchors.clear();
    return this.value(contents, 0);
  }

  private value(node: Node, depth: number): unknown {
    if (!node) return null;
    if (isAlias(node)) return this.follow(node, (target) => this.value(target, depth));
    this.note(node);
    if (isScalar(node)) return this.scalar(node);
    if (depth >= LIMITS.depth) throw tooDeep(offsetOf(this.following[0] ?? node));
    return isMap(node) ? this.map(node, depth + 1) : node.items.map((item) => this.value(item, depth + 1));
  }

  private scalar(node: Scalar.Parsed) {
    const value = resolved(node);
    if (typeof value === "number" && !Number.isFinite(value))
      throw invalid(offsetOf(node), "Helm and Kubernetes take no infinite number and no NaN");
    return typeof value === "bigint" ? Number(value) : value;
  }

  /** The last entry for a key wins, even one that `<<` brings in. */
  private map(node: YAMLMap.Parsed, depth: number) {
    return Object.fromEntries(
      node.items.flatMap(({ key, value }) =>
        isMergeKey(key) ? this.merged(key, value, depth) : [[this.key(key), this.value(value, depth)]],
      ),
    );
  }

  private merged(key: Node, node: Node, depth: number) {
    const value = this.value(node, depth - 1);
    // Within a list of maps, the first wins.
    const maps = isSeq(node) ? (value as unknown[]).toReversed() : [value];
    if (!maps.every(isRecord)) throw invalid(offsetOf(key), '"<<" takes a map or a list of maps');
    return maps.flatMap((map) => Object.entries(map));
  }

  private key(node: Node): string {
    if (isAlias(node)) return this.follow(node, (target) => this.key(target));
    if (!isScalar(node)) throw invalid(offsetOf(node), "a key is a map or a list, as in a template's unquoted {{ }}");
    this.note(node);
    const text = keyText(resolved(node));
    if (text === undefined) throw invalid(offsetOf(node), "a key is empty, null or too large a number");
    return text;
  }

  private follow<T>(alias: Alias.Parsed, read: (target: ParsedNode) => T): T {
    const target = this.targets.get(alias) ?? this.anchors.get(alias.source);
    if (!target) throw invalid(offsetOf(alias), "an alias has no anchor before it, or a value with * needs quotes");
    if (this.following.includes(alias)) throw invalid(offsetOf(alias), "an anchor contains itself");
    if (this.following.length >= LIMITS.depth) throw tooDeep(offsetOf(this.following[0] ?? alias));
    this.targets.set(alias, target);
    this.following.push(alias);
    const value = read(target);
    this.following.pop();
    return value;
  }

  private note(node: ParsedNode) {
    const [outermost] = this.following;
    if (!outermost) return void (node.anchor && this.anchors.set(node.anchor, node));
    this.aliased.values++;
    if (isScalar(node)) this.aliased.characters += node.source.length;
    const { aliasedValues, aliasedMebibytes } = LIMITS;
    if (this.aliased.values > aliasedValues || this.aliased.characters > aliasedMebibytes * 2 ** 20) {
      const most = `${aliasedValues.toLocaleString("en")} values or ${aliasedMebibytes} MiB`;
      throw new Fault(offsetOf(outermost), `has an alias that takes the expansion of aliases past ${most}`, true);
    }
  }
}
