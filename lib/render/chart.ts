import { isMap, isSeq, parseDocument } from "yaml";
import type { ReleaseRecord } from "@/lib/helm/release";
import { parseValues, type Values, YamlError } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { nameIn } from "./documents";
import type { Files } from "./files";
import { RenderFailure } from "./limits";

export interface Chart {
  /** For the `helm` program, which is to do with them what the agent does with the bundle's own. */
  files: Files;
  /** Of the chart and its subcharts. They are read as Latin-1, which keeps every byte. */
  templates: Map<string, string>;
  record: ReleaseRecord["chart"];
}

/** A file's path within the chart or subchart that it belongs to. */
export const inOwnChart = (name: string) => name.replace(/^(charts\/[^/]+\/)*/, "");

function mapIn(files: Files, name: string): Values {
  try {
    return parseValues(files.get(name)?.toString() ?? "");
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new RenderFailure("The chart is broken", `${name}: ${error.message}`);
  }
}

/** Changes a file in place, so that a version such as 1.10 stays as it was written. */
export function editYaml(content: Buffer, edit: (document: ReturnType<typeof parseDocument>) => void) {
  const document = parseDocument(content.toString(), { schema: "failsafe", uniqueKeys: false, logLevel: "silent" });
  if (document.errors.length || !isMap(document.contents)) return content;
  edit(document);
  return Buffer.from(document.toString());
}

/** The `helm` program refuses a chart that lacks one of its dependencies. The agent deploys the rest. */
function dropMissingDependencies(files: Files) {
  const subcharts = [...files.keys()].filter((name) => /^charts\/[^/_.][^/]*\/Chart\.yaml$/.test(name));
  const present = subcharts.map((name) => nameIn(mapIn(files, name).name));
  for (const name of ["Chart.yaml", "requirements.yaml"]) {
    const content = files.get(name);
    if (!content?.includes("dependencies")) continue;
    const edited = editYaml(content, (document) => {
      const listed = document.get("dependencies");
      if (isSeq(listed))
        listed.items = listed.items.filter((it) => !isMap(it) || present.includes(`${it.get("name")}`));
    });
    files.set(name, edited);
  }
}

const STANDARD_DRAFT = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?$/;

/** Helm would fetch whatever a schema refers to, from the network or from this machine. */
function isSelfContained(schema: Buffer) {
  let isContained = true;
  try {
    JSON.parse(schema.toString().trim(), (key, value) => {
      if (typeof value !== "string") return value;
      if (key === "$schema" && !STANDARD_DRAFT.test(value)) isContained = false;
      if (/^\$(ref|dynamicRef|recursiveRef)$/.test(key) && !value.startsWith("#")) isContained = false;
      return value;
    });
  } catch {
    return false;
  }
  return isContained;
}

function recordOf(files: Files): Chart["record"] {
  const metadata = mapIn(files, "Chart.yaml");
  const asWritten = parseDocument(`${files.get("Chart.yaml")}`, {
    schema: "failsafe",
    uniqueKeys: false,
    logLevel: "silent",
  });
  for (const key of ["name", "version", "appVersion"])
    if (metadata[key] != null && !isRecord(metadata[key])) metadata[key] = String(asWritten.get(key));
  return { metadata, values: mapIn(files, "values.yaml") };
}

export function loadChart(given: Files, { skipSchemaValidation = false }): Chart {
  const isUsed = (name: string, content: Buffer) =>
    inOwnChart(name) === "values.schema.json"
      ? !skipSchemaValidation && isSelfContained(content)
      : name !== ".helmignore";
  // The agent loads an archive, and so ignores nothing. From a folder, Helm also ignores hidden templates.
  const files: Files = new Map(
    [...given]
      .filter(([name, content]) => isUsed(name, content))
      .map(([name, content]) => [name.replace(/^templates\/\./, "templates/hidden."), content]),
  );
  const record = recordOf(files);
  dropMissingDependencies(files);
  const templates = [...files].filter(([name]) => inOwnChart(name).startsWith("templates/"));
  return { files, record, templates: new Map(templates.map(([name, it]) => [name, it.toString("latin1")])) };
}
