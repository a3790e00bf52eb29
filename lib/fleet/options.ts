import { mergeMaps, type Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import type { Bundle, BundleTarget, ComparePatch, DeploymentOptions } from "./types";
import { isWithin } from "./version";

type Helm = NonNullable<DeploymentOptions["helm"]>;

/** Later versions merge these lists by what each entry refers to. */
const APPENDING_LISTS = "<0.16.0";
const BASE_VALUES_KEY = "values.yaml";

export const CRITERIA = ["clusterName", "clusterGroup", "clusterSelector", "clusterGroupSelector"];
const NOT_OPTIONS = [
  ...CRITERIA,
  "name",
  "doNotDeploy",
  "paused",
  "rolloutStrategy",
  "resources",
  "targets",
  "targetRestrictions",
  "targetCustomizationMode",
  "dependsOn",
  "contentsId",
  "valuesHash",
  "helmOpOptions",
];
/** A target can set these, and never unset them. Any option that is merged nowhere below comes from the base alone. */
const OVERRIDDEN = [
  "namespace",
  "defaultNamespace",
  "serviceAccount",
  "forceSyncGeneration",
  "keepResources",
  "correctDrift",
];
const OVERRIDDEN_IN_HELM = [
  "repo",
  "chart",
  "version",
  "releaseName",
  "timeoutSeconds",
  "force",
  "atomic",
  "takeOwnership",
  "disablePreProcess",
  "waitForJobs",
  "disableDNS",
];

/** Those of these fields that have a value other than Go's zero. */
export const setFields = <T extends object>(from: T, keys: string[]) =>
  Object.fromEntries(Object.entries(from).filter(([key, value]) => value && keys.includes(key))) as Partial<T>;

const isEmpty = (value: unknown) => !value || (typeof value === "object" && !Object.keys(value).length);

/** Go writes some empty fields and leaves out others, and means the same by both. In values, empty is a value. */
function compact<T extends object>(options: T): T {
  const entries = Object.entries(options).map(([key, value]) => [
    key,
    isRecord(value) && key !== "values" && key !== "templateValues" ? compact(value) : value,
  ]);
  return Object.fromEntries(entries.filter(([, value]) => !isEmpty(value)));
}

/** The deployment options among the fields of a Bundle's spec, or of one of its targets. */
const optionsIn = (spec: DeploymentOptions = {}): DeploymentOptions =>
  compact(Object.fromEntries(Object.entries(spec).filter(([key]) => !NOT_OPTIONS.includes(key))));

/** An entry takes the place of the base's with the same key. Of two with one key, the first counts. */
function mergeByKey<T>(base: T[] = [], custom: T[] = [], keyOf: (entry: T) => string): T[] {
  const merged = [...base];
  const keys = custom.map(keyOf);
  for (const entry of custom.filter((other, at) => keys.indexOf(keyOf(other)) === at)) {
    const at = base.findLastIndex((other) => keyOf(other) === keyOf(entry));
    merged[at < 0 ? merged.length : at] = entry;
  }
  return merged;
}

function sourceKey({ configMapKeyRef, secretKeyRef }: NonNullable<Helm["valuesFrom"]>[number]) {
  const { namespace, name, key } = configMapKeyRef ?? secretKeyRef ?? {};
  return [Boolean(configMapKeyRef), namespace, name, key].join("|");
}

const patchKey = ({ apiVersion, kind, namespace, name }: ComparePatch) => [apiVersion, kind, namespace, name].join("|");

/** `Merge` in Fleet's `internal/cmd/controller/options`. */
function merge(base: DeploymentOptions, custom: DeploymentOptions, version: string | undefined): DeploymentOptions {
  const appends = isWithin(version, APPENDING_LISTS);
  const join: typeof mergeByKey = appends ? (first = [], second = []) => [...first, ...second] : mergeByKey;
  const [under, over] = [base.helm ?? {}, custom.helm ?? {}];
  return compact({
    ...base,
    ...setFields(custom, OVERRIDDEN),
    helm: {
      ...under,
      ...setFields(over, OVERRIDDEN_IN_HELM),
      values: mergeMaps(under.values ?? {}, over.values ?? {}),
      templateValues: { ...under.templateValues, ...over.templateValues },
      valuesFrom: join(under.valuesFrom, over.valuesFrom, sourceKey),
    },
    kustomize: custom.kustomize ?? base.kustomize,
    yaml: { overlays: [base, custom].flatMap(({ yaml }) => yaml?.overlays ?? []) },
    diff: { comparePatches: join(base.diff?.comparePatches, custom.diff?.comparePatches, patchKey) },
    downstreamResources: mergeByKey(
      base.downstreamResources,
      appends ? [] : custom.downstreamResources,
      ({ kind, name }) => `${kind?.toLowerCase()}|${name}`,
    ),
  });
}

/** A bundle's options under its `chosenTargets`, before any templating. `stored` is the data of its values Secret. */
export function mergedOptions(
  { spec }: Bundle,
  targets: BundleTarget[],
  version: string | undefined,
  stored: ReadonlyMap<string, Values> = new Map(),
): DeploymentOptions {
  const filled = (options: DeploymentOptions | undefined, key = "") =>
    optionsIn(stored.has(key) ? { ...options, helm: { ...options?.helm, values: stored.get(key) } } : options);
  const [first = {}, ...others] = targets.map((target) => filled(target, target.name));
  const custom = others.reduce((earlier, later) => merge(earlier, later, version), first);
  return merge(filled(spec, BASE_VALUES_KEY), custom, version);
}
