import { stringify } from "yaml";
import { parseHelmYaml, parseValues, type Values } from "@/lib/helm/yaml";
import { isRecord, mapValues } from "@/lib/kube/documents";
import type { Labels } from "@/lib/kube/object";
import { labelValue } from "./selector";
import type { Cluster, DeploymentOptions } from "./types";
import { isWithin } from "./version";

const WITHOUT_TEMPLATES = "<0.6.0";
const LABEL_REFERENCE = "global.fleet.clusterLabels.";

const isExported = (key: string) => !key.startsWith("kubectl.kubernetes.io/") && !key.includes("cattle.io/");
const only = (labels: Labels | undefined, keeps: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => keeps(key)));

/** All that a bundle's values can learn of a cluster. */
export const templateContext = ({ metadata, spec }: Cluster) => ({
  ClusterNamespace: metadata.namespace,
  ClusterName: metadata.name,
  ClusterLabels: only(metadata.labels, (key) => isExported(key) || /^(fleet|management)\.cattle\.io\//.test(key)),
  ClusterAnnotations: only(metadata.annotations, isExported),
  ClusterValues: spec?.templateValues ?? {},
});

/** Fleet looks into the maps of a list, and leaves its texts alone. */
const withLabels = (values: Values, labels: Labels): Values =>
  mapValues(values, (value) => {
    if (typeof value === "string" && value.startsWith(LABEL_REFERENCE))
      return labelValue(labels, value.slice(LABEL_REFERENCE.length)) ?? "";
    if (Array.isArray(value)) return value.map((item) => (isRecord(item) ? withLabels(item, labels) : item));
    return isRecord(value) ? withLabels(value, labels) : value;
  });

/** The values are one template, in the YAML that Go writes. Its quoting decides whether a result is a text or a number. */
const asTemplate = (values: Values) =>
  stringify(values, {
    version: "1.1",
    singleQuote: true,
    blockQuote: "literal",
    indentSeq: false,
    lineWidth: 0,
    sortMapEntries: true,
    aliasDuplicateObjects: false,
  });

export interface Templating {
  /** To be run with the cluster's `templateContext`. */
  texts: string[];
  /** The options that the agent gets, given what the texts came to. Throws a `YamlError`. */
  finish(rendered: string[]): DeploymentOptions;
}

/** `preprocessHelmValues` in Fleet's `internal/cmd/controller/target`, up to the running of the templates. */
export function templatingOf(options: DeploymentOptions, cluster: Cluster, version: string | undefined): Templating {
  const { helm } = options;
  const labels = templateContext(cluster).ClusterLabels;
  if (!helm || !Object.keys(labels).length) return { texts: [], finish: () => options };
  const withValues = (values: Values) => ({ ...options, helm: { ...helm, values } });
  const values = withLabels(helm.values ?? {}, labels);
  if (helm.disablePreProcess || isWithin(version, WITHOUT_TEMPLATES))
    return { texts: [], finish: () => withValues(values) };

  const whole = asTemplate(values);
  const keys = Object.keys(helm.templateValues ?? {});
  return {
    texts: [whole, ...Object.values(helm.templateValues ?? {})],
    finish: ([rendered = "", ...entries]) =>
      withValues({
        ...(whole.includes("${") ? parseValues(rendered) : values),
        ...Object.fromEntries(keys.map((key, at) => [key, parseHelmYaml(entries[at] ?? "")[0] ?? null])),
      }),
  };
}
