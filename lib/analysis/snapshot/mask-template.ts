import { isMap, isScalar, isSeq, parseDocument, type Scalar } from "yaml";
import { maskedArguments } from "@/lib/masking/assigned-credentials";
import { holdsCredential } from "@/lib/masking/credential-names";
import { edited, type TemplateEdit } from "@/lib/render/actions";
import { holdsFixedWord, holdsNames } from "./mask-objects";
import { ACTION_PLACEHOLDERS, type Actions } from "./template-actions";

export const IS_SECRET = /\bkind["']?:[^\n,]*\bSecret\b/;
const IS_CRD = /^kind: *["']?CustomResourceDefinition\b/m;
const ONLY_ACTIONS = new RegExp(`^(?:[ \\t]*${ACTION_PLACEHOLDERS.source})+`, "gm");
/** An action can stand right before the key of a Secret's data, or print that key. */
const DATA_KEY = `(?:(?<![A-Za-z])(?:data|stringData)|^\\S*${ACTION_PLACEHOLDERS.source})["']?:`;
const SECRET_DATA = new RegExp(`(${DATA_KEY})([^]*?)(?=^(?:kind|metadata|type|apiVersion):|(?![^]))`, "gm");
const LINE_VALUE = /^((?:[ \t]*[\w.-]+:(?=\s))?)(.+)$/gm;

/** A key is `kept`. `encoded` is secret, and in base64. */
type Role = "kept" | "name" | "text" | "secret" | "encoded";

const mayBeData = (key: string, parent: string) =>
  key === "data" || key === "stringData" || (!parent && key.search(ACTION_PLACEHOLDERS) >= 0);

function shallowValueOf(node: unknown): unknown {
  if (isSeq(node)) return node.items.map((item) => (isScalar(item) ? item.value : {}));
  return isScalar(node) ? node.value : {};
}

function roleOfField(name: string, value: unknown): Role {
  if (holdsFixedWord(name, value)) return "kept";
  return holdsNames(name, value) ? "name" : "text";
}

/** The scalars of a template, each with the role that it will have in the rendered object. */
function scalarsIn(node: unknown, role: Role, place: { key: string; kind?: string }): [Scalar, Role][] {
  if (isScalar(node)) return [[node, role]];
  if (isSeq(node)) {
    const items = node.items.map((item) => (isScalar(item) ? item.value : item));
    const flagged = maskedArguments(items, () => "");
    return node.items.flatMap((item, at) =>
      scalarsIn(item, role === "text" && flagged[at] !== items[at] ? "secret" : role, { ...place, key: "" }),
    );
  }
  if (!isMap(node)) return [];
  const fields = Object.fromEntries(node.items.map(({ key, value }) => [key, shallowValueOf(value)]));
  const roleOf = (name: string): Role => {
    if (role !== "text") return role;
    if (place.kind === "Secret" && mayBeData(name, place.key)) return name === "data" ? "encoded" : "secret";
    if (place.kind !== "CRD" && holdsCredential(place.key, fields, name)) return "secret";
    return /^(data|stringData)$/.test(place.key) ? "text" : roleOfField(name, fields[name]);
  };
  return node.items.flatMap(({ key, value }) => [
    ...scalarsIn(key, "kept", place),
    ...scalarsIn(value, roleOf(String(key)), { ...place, key: String(key) }),
  ]);
}

/** A value with no action in it gets the mask that it has in a release record. */
function maskedLiteral(value: string, role: Role, actions: Actions) {
  if (role === "text" || role === "name") return actions[role](value);
  if (role !== "encoded") return actions.secret(value);
  return btoa(actions.secret(Buffer.from(value, "base64")));
}

function maskedScalar({ value, type }: Scalar, source: string, role: Role, actions: Actions) {
  if (role === "kept" || !value || (type === "PLAIN" && /^(true|false|null|~)$/.test(source))) return source;
  const [, header = "", body = ""] = source.match(/^([|>].*\n)?([\s\S]*)$/) ?? [];
  if (source.match(ACTION_PLACEHOLDERS))
    return header + (role === "text" || role === "name" ? actions[role](body) : actions.hidden(body));
  const masked = maskedLiteral(String(value), role, actions);
  return masked === value ? source : JSON.stringify(masked) + (source.endsWith("\n") ? "\n" : "");
}

function maskedDocument(text: string, actions: Actions) {
  const kind = IS_SECRET.test(text) ? "Secret" : IS_CRD.test(text) ? "CRD" : undefined;
  // A line of actions alone usually prints nothing, or whole fields. Without such lines most templates are YAML.
  const plain = text.replace(ONLY_ACTIONS, (line, at) => {
    if (!/^[ \t]*(\r?\n|$)/.test(text.slice(at + line.length, at + line.length + 200))) return line;
    if (kind === "Secret") actions.hidden(line);
    return " ".repeat(line.length);
  });
  const { contents, errors } = parseDocument(plain, { schema: "failsafe", uniqueKeys: false, logLevel: "silent" });
  if (errors.length) {
    const hiddenLines = (lines: string) => lines.replace(LINE_VALUE, (_, key, value) => key + actions.hidden(value));
    const hidden = kind === "Secret" ? text.replace(SECRET_DATA, (_, key, lines) => key + hiddenLines(lines)) : text;
    return actions.text(hidden);
  }
  const withoutComments = (gap: string) =>
    gap.replace(/#.*/g, (line) => `#${line.match(ACTION_PLACEHOLDERS)?.join("") ?? ""}`);
  let done = 0;
  const edits = scalarsIn(contents, "text", { key: "", kind }).map(([scalar, role]): TemplateEdit => {
    const [start = done, end = done] = scalar.range ?? [];
    const insert =
      withoutComments(text.slice(done, start)) + maskedScalar(scalar, text.slice(start, end), role, actions);
    const edit = { at: done, remove: end - done, insert };
    done = end;
    return edit;
  });
  return edited(text.slice(0, done), edits) + withoutComments(text.slice(done));
}

/** Masks the literal secrets of a Helm template, and leaves its logic as it is. */
export const maskedTemplate = (actions: Actions) =>
  actions.restored(
    actions.standingIn
      .split(/^(---(?=\s|$))/m)
      .map((part, at) => (at % 2 ? part : maskedDocument(part, actions)))
      .join(""),
  );
