import { unique } from "@/lib/base/collections";
import { parseValues, type Values } from "@/lib/helm/yaml";
import { secretLeaves } from "@/lib/masking/secret-values";
import { type Action, actionsIn, callsOf } from "./actions";
import { type Chart, inOwnChart } from "./chart";
import { RANDOM_CALLS } from "./random-values";

/** What a chart's text can read besides its values. Inputs that differ in nothing else share a render. */
export interface Reads {
  revision: boolean;
  version: boolean;
  /** Whether it takes the version as a whole anywhere, and not by one of its fields. */
  wholeVersion: boolean;
  /** The minor versions of Kubernetes that it compares with. */
  minors: number[];
  /** The APIs that it asks for by name. */
  apis: string[];
  /** Whether it also asks for APIs whose names it works out, or reads the list itself. */
  otherApis?: "computed" | "listed";
  /** The last two labels of each domain that it mentions. */
  domains: Set<string>;
  chance: boolean;
  lookup: boolean;
  /** A `lookup` in a value or file, which may run through `tpl` and which nobody can answer there. */
  hiddenLookup: boolean;
}

export const LOOKUP = callsOf("lookup");
const LOOKUP_CALL = /(?<![\w.$])lookup\s+["`$.(]/;
const TELLING = new RegExp(
  `Revision|Release\\b(?!\\.)|Capabilities|APIVersions|KubeVersion|Minor|semver|${RANDOM_CALLS.source}`,
);
/** Reads the list of the cluster's APIs itself, and not only whether one is in it. */
export const LISTS_APIS = /\bAPIVersions\b(?!\.Has\b)/;
const ASKED_API = /\.APIVersions\.Has\s+"([\w./-]+)"/g;
const PROSE = /\.(md|gotmpl)$|^(Chart\.yaml|values\.schema\.json)$|^(crds|ci|tests|unittests)\//;

const printedWhole = (name: string) =>
  new RegExp(`to\\w*(Yaml|Json)\\s+\\S*\\.${name}(?![\\w.])|\\.${name}\\s*\\|\\s*to\\w*(Yaml|Json)`);
const textsIn = (values: Values) => secretLeaves(values, true);

export const domainOf = (group: string) => group.split(".").slice(-2).join(".");
const domainsIn = (texts: string[]) =>
  texts.flatMap((text) => text.match(/[\w.-]+/g) ?? []).filter((word) => word.includes("."));

function defaultsIn(content: Buffer) {
  try {
    return textsIn(parseValues(content.toString()));
  } catch {
    return [content.toString()];
  }
}

/** Scans a chart once. Values can hold templates too, so the result still asks for them. */
export function scanChart({ files, templates }: Chart): (values: Values) => Reads {
  const own = [...templates.values()].flatMap((text) => actionsIn(text)).filter(({ code }) => code);
  const evaluates = own.some(({ code }) => callsOf("tpl").test(code));
  const lookup = own.some(({ code }) => LOOKUP.test(code));
  const data = [...files]
    .filter(([name]) => !templates.has(name) && !PROSE.test(inOwnChart(name)))
    .flatMap(([name, content]) => (inOwnChart(name) === "values.yaml" ? defaultsIn(content) : [content.toString()]));
  const embedded = (texts: string[]) => (evaluates ? texts.flatMap((text) => actionsIn(text)) : []);
  const inData = embedded(data).filter(({ text }) => TELLING.test(text) || LOOKUP_CALL.test(text));
  const telling = own.filter(({ text }) => TELLING.test(text));
  const domains = unique(domainsIn([...own.map(({ text }) => text), ...data]).map(domainOf));

  return (values) => {
    const given = textsIn(values);
    const indirect = [...inData, ...embedded(given)];
    return {
      ...readsOf([...telling, ...indirect]),
      domains: new Set([...domains, ...domainsIn(given).map(domainOf)]),
      lookup,
      hiddenLookup: indirect.some(({ code }) => LOOKUP_CALL.test(code)),
    };
  };
}

function otherApisIn(text: string): Reads["otherApis"] {
  const rest = text.replace(ASKED_API, "");
  if (LISTS_APIS.test(rest) || printedWhole("Capabilities").test(text)) return "listed";
  return /\bAPIVersions\b/.test(rest) ? "computed" : undefined;
}

function readsOf(actions: Action[]) {
  const text = actions.map((action) => action.text).join("\n");
  const compared = actions.filter(({ code }) => /semver|Minor/.test(code)).map((action) => action.text);
  return {
    revision: /\bRevision\b/.test(text) || printedWhole("Release").test(text),
    version: /\bKubeVersion\b/.test(text) || printedWhole("Capabilities").test(text),
    wholeVersion: /\bKubeVersion\b(?!\.\w)/.test(text) || printedWhole("Capabilities").test(text),
    minors: unique((compared.join().match(/(?<=\b1\.|[\s"])\d\d\b/g) ?? []).map(Number)),
    apis: unique([...text.matchAll(ASKED_API)].map(([, api]) => api as string)).sort(),
    otherApis: otherApisIn(text),
    chance: actions.some(({ code }) => RANDOM_CALLS.test(code)),
  };
}
