import { type Action, actionsIn, callEdits, callsOf, edited, startOfGroup, type TemplateEdit } from "./actions";
import { failureText } from "./failure-text";
import { Interrupted, LIMITS, MIB, RenderFailure } from "./limits";
import { Memo } from "./memo";
import { RANDOM_CALLS } from "./random-values";
import { Runner } from "./runner";

export type Evaluated = { text: string } | { failure: string };

export const DELIMITERS: [string, string] = ["${", "}"];
const ONLY_IN_HELM = callsOf(
  "include|tpl|required|lookup|(?:to|mustTo|from)(?:Yaml|Toml)|toYamlPretty|from(?:Yaml|Json)Array",
);
const NAMED_TEMPLATE = /^\s*(define|block|template)\b/;
const FIELDS = /(?:(\$\w*|\)|[A-Za-z_]\w*)|(?<![\w.]))((?:\.[\p{L}_][\p{L}\p{N}_]*)+)/gu;

/** Helm gives nothing for a missing key, where Fleet fails. So the last field of each chain is checked first. */
const KEY_CHECK = `{{ define "key" }}{{ $key := last . }}{{ $of := first . }}{{ $has := not (kindIs "invalid" $of) }}
{{- if kindIs "map" $of }}{{ $has = false }}{{ range $k, $_ := $of }}{{ $has = or $has (eq $k $key) }}{{ end }}{{ end }}
{{- if not $has }}{{ fail (print "missing key <" $key ">") }}{{ end }}ok{{ end }}`;

function keyChecks({ code, start }: Action): TemplateEdit[] {
  return [...code.matchAll(FIELDS)].flatMap(({ 0: whole, 1: head, index }) => {
    const dot = whole.lastIndexOf(".");
    const key = whole.slice(dot + 1);
    const opening = '(and (include "key" (list ($holdfast := ';
    const closing = `${dot ? "" : "."}) "${key}")) $holdfast.${key})`;
    return [
      { at: start + (head === ")" ? startOfGroup(code, index) : index), insert: opening },
      { at: start + index + dot, remove: key.length + 1, insert: closing },
    ];
  });
}

function refuseInexact({ code }: Action) {
  const [foreign] = code.match(ONLY_IN_HELM) ?? [];
  if (foreign) throw new RenderFailure(`A values template calls ${foreign}, which Fleet does not have`);
  const [inexact] = code.match(RANDOM_CALLS) ?? code.match(NAMED_TEMPLATE) ?? [];
  if (inexact) throw new RenderFailure(`A values template uses ${inexact.trim()}, so its result cannot be known`);
}

/** The same template in Helm's delimiters. Its lines keep their numbers. */
function forHelm(text: string) {
  const actions = actionsIn(text, DELIMITERS);
  const rest = text.slice(actions.at(-1)?.to ?? 0);
  if (rest.includes(DELIMITERS[0])) throw new RenderFailure("A values template has an action that is never closed");
  const literal = (part: string) => part.replaceAll("{", '{{"{"}}');
  const parts = actions.map((action, index) => {
    refuseInexact(action);
    // Helm replaces Sprig's fromJson with one that reads only maps.
    const edits = [...keyChecks(action), ...callEdits([action], { fromJson: { call: "mustFromJson" } })];
    const from = action.from + DELIMITERS[0].length;
    const moved = edits.map((edit) => ({ ...edit, at: edit.at - from }));
    const inner = edited(text.slice(from, action.to - DELIMITERS[1].length), moved);
    return `${literal(text.slice(actions[index - 1]?.to ?? 0, action.from))}{{${inner}}}`;
  });
  return parts.join("") + literal(rest);
}

const runner = new Runner({ ...LIMITS, seconds: 10 });
const results = new Memo<string[]>(16 * MIB, (texts) => texts.join("").length);

async function evaluate(texts: string[], context: object): Promise<string[]> {
  // As Base64, since Helm reads its output as YAML and removes "<no value>" from it.
  const calls = texts.map((_, n) => `# ${n} {{ include "values/templates/_${n}" (mustFromJson $json) | b64enc }}`);
  const main = `${KEY_CHECK}{{ $json := .Files.Get "context.json" }}\n${calls.join("\n")}\nkind: Values`;
  const contents: [string, string][] = [
    ["Chart.yaml", "{apiVersion: v2, name: values, version: 0.0.0}"],
    ["context.json", JSON.stringify(context)],
    ["templates/main.yaml", main],
    ...texts.map((text, n): [string, string] => [`templates/_${n}`, forHelm(text)]),
  ];
  const files = new Map(contents.map(([name, text]) => [name, Buffer.from(text)]));
  const printed = await runner.run({ program: "helm", args: ["template", "values", "."], files });
  return [...printed.matchAll(/^# \d+ (.*)$/gm)].map(([, encoded = ""]) => Buffer.from(encoded, "base64").toString());
}

/** The text may hold secret values anywhere, so of what Helm said only the name of a missing key is repeated. */
function explained(error: unknown) {
  if (error instanceof Interrupted || !(error instanceof RenderFailure) || !error.quote) return failureText(error, []);
  const { quote } = error;
  const key = quote.match(/missing key <([\p{L}\p{N}_]+)>$/u)?.[1];
  if (key) return `A values template reads the key "${key}", which is missing.`;
  if (quote.includes("nil pointer evaluating")) return "A values template reads below a key that is missing.";
  if (/function ".*" not defined/.test(quote)) return "A values template calls a function that does not exist.";
  return `A values template ${quote.includes("parse error") ? "is not valid" : "fails when it is evaluated"}.`;
}

/** Evaluates Fleet's `${ }` templates as its controller does. Never rejects. */
export async function renderTemplates(texts: string[], context: object): Promise<Evaluated[]> {
  const templates = [...new Set(texts.filter((text) => text.includes(DELIMITERS[0])))];
  const once = (some: string[]) => results.get([some, context], () => evaluate(some, context));
  // One run serves them all, unless one of them fails.
  const together = templates.length ? await once(templates).catch(() => undefined) : [];
  return Promise.all(
    texts.map(async (text) => {
      if (!templates.includes(text)) return { text };
      try {
        return { text: (together ? together[templates.indexOf(text)] : (await once([text]))[0]) as string };
      } catch (error) {
        return { failure: explained(error) };
      }
    }),
  );
}
