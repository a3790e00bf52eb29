import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { setAt } from "@/lib/kube/pointer";
import { SECRETS } from "@/lib/kube/resources";
import { secretData, secretLeaves } from "@/lib/masking/secret-values";
import type { Replacements } from "./actions";
import { RenderFailure } from "./limits";
import type { Lookup } from "./types";

/** The arguments of one `lookup`, as Base64 of a JSON list. */
export type Question = string;
export type LookupAnswers = Record<Question, object>;

/** Each `lookup` becomes a call of a template, which fills in a map. That keeps whole numbers whole, as JSON would not. */
export const ANSWERED_LOOKUP: Replacements = {
  lookup: {
    call: "list",
    pipe: 'set ($holdfast := dict) "question" | include "holdfast.lookup" | list $holdfast | first',
  },
};

function literal(value: unknown): string {
  if (Array.isArray(value)) return `(list ${value.map(literal).join(" ")})`;
  if (isRecord(value)) return `(dict ${Object.entries(value).flat().map(literal).join(" ")})`;
  return value === null || value === undefined ? "nil" : JSON.stringify(value);
}

/** A template has no other way to tell what it lacks than to fail. */
export function lookupHelper(answers: LookupAnswers) {
  const branches = Object.entries(answers).map(
    ([question, answer]) =>
      `{{- else if eq $question "${question}" }}{{ range $k, $v := ${literal(answer)} }}{{ $_ := set $ $k $v }}{{ end }}`,
  );
  return `{{ define "holdfast.lookup" }}{{ $question := toJson .question | b64enc }}{{ $_ := unset . "question" }}
{{- if false }}${branches.join("\n")}{{ else }}{{ fail (print "holdfast-asks:" $question) }}{{ end }}{{ end }}`;
}

export const questionIn = (error: unknown): Question | undefined =>
  error instanceof RenderFailure ? error.quote.match(/holdfast-asks:([\w+/=]+)/)?.[1] : undefined;

function parsed(question: Question) {
  const words: unknown[] = JSON.parse(Buffer.from(question, "base64").toString());
  if (words.length !== 4 || words.some((word) => typeof word !== "string"))
    throw new RenderFailure("The chart calls lookup with something else than four texts");
  const [apiVersion, kind, namespace, name] = words as [string, string, string, string];
  return { apiVersion, kind, namespace, name };
}

function asHelmGivesIt(question: Question, objects: KubeObject[]): object {
  const { apiVersion, kind, name } = parsed(question);
  const items = objects.map((it) => ({
    ...it,
    apiVersion,
    kind,
    metadata: { ...it.metadata, managedFields: undefined },
  }));
  const answer = name ? (items[0] ?? {}) : { apiVersion, kind: `${kind}List`, metadata: {}, items };
  return JSON.parse(JSON.stringify(answer));
}

/** `undefined` when the cluster does not say. */
export async function ask(lookup: Lookup | undefined, question: Question) {
  const { apiVersion, kind, namespace, name } = parsed(question);
  const objects = await lookup?.({ apiVersion, kind }, { namespace, name }).catch(() => undefined);
  const secrets = (objects ?? []).flatMap((it) => [
    ...secretData({ ...it, apiVersion, kind }),
    ...secretLeaves(it, false),
  ]);
  return objects && { answer: asHelmGivesIt(question, objects), secrets };
}

export const notFound = (question: Question) => asHelmGivesIt(question, []);

export const kindAskedFor = (question: Question) => parsed(question).kind;

/** What the chart's text reads from the objects that it looks up. */
export interface LookupNeeds {
  pointers: string[];
  /** Words that may be keys of `data`. */
  keys: string[];
}

/** An object that the `lookup` might find: like the chart's own of that name, if it has one, with `word` for its content. */
export function placeholderObject(question: Question, own: KubeObject[], wanted: LookupNeeds, word: string) {
  const { apiVersion, kind, namespace, name } = parsed(question);
  const model: (KubeObject & { data?: object; stringData?: object }) | undefined = own.find(
    (it) => it.kind === kind && it.metadata.name === name,
  );
  const datum = kind === SECRETS.kind ? Buffer.from(word).toString("base64") : word;
  const keys = model ? Object.keys({ ...model.data, ...model.stringData }) : wanted.keys;
  const object = structuredClone({
    spec: {},
    status: {},
    ...model,
    apiVersion,
    kind,
    metadata: { labels: {}, annotations: {}, ...model?.metadata, namespace: namespace || word, name: name || word },
    data: Object.fromEntries(keys.map((key) => [key, datum])),
  });
  for (const pointer of wanted.pointers) setAt(object, pointer, pointer.startsWith("/data/") ? datum : word);
  return asHelmGivesIt(question, [object]);
}
