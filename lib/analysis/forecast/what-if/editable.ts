import { stringify } from "yaml";
import { InputError } from "@/lib/base/errors";
import { templateContext } from "@/lib/fleet/options-templating";
import { CLUSTER_GROUPS, CLUSTERS, type GitRepo } from "@/lib/fleet/types";
import { isRecord, mapValues } from "@/lib/kube/documents";
import { isA, type KubeObject } from "@/lib/kube/object";
import { MASKS } from "@/lib/masking/mask";
import { Masker } from "@/lib/masking/masker";
import { named } from "./input";

/** Every field of a GitRepo that has a part in what its Bundles become. */
export const REPO_FIELDS = [
  "repo",
  "branch",
  "revision",
  "paths",
  "bundles",
  "targets",
  "targetNamespace",
  "serviceAccount",
  "keepResources",
  "deleteNamespace",
  "correctDrift",
  "paused",
  "forceSyncGeneration",
] as const;

const masker = new Masker([]);
/** A repository's URL has no query but for a token. */
const withoutLogin = (url: string) =>
  String(masker.values(url)).replace(/(?<=\?).+/, (query) => String(masker.hidden(query)));

/** The fields that decide what is deployed where. */
function decisivePart(object: KubeObject, isMasked: boolean) {
  const { apiVersion, kind } = object;
  const { name, namespace, labels = {} } = object.metadata;
  const metadata = { name, namespace, labels };
  const values = (tree: unknown) => (isMasked ? masker.values(tree) : tree);
  if (isA(object, CLUSTERS)) {
    const { ClusterAnnotations, ClusterValues } = templateContext(object);
    const annotations = values(ClusterAnnotations);
    return {
      apiVersion,
      kind,
      metadata: { ...metadata, annotations },
      spec: { templateValues: values(ClusterValues) },
    };
  }
  if (isA(object, CLUSTER_GROUPS))
    return { apiVersion, kind, metadata, spec: { selector: object.spec?.selector ?? null } };
  const { spec = {} } = object as GitRepo;
  const fields = Object.fromEntries(REPO_FIELDS.map((field) => [field, spec[field]]));
  return {
    apiVersion,
    kind,
    metadata,
    spec: { ...fields, repo: isMasked && spec.repo ? withoutLogin(spec.repo) : spec.repo },
  };
}

/** A Cluster, a ClusterGroup or a GitRepo, with its secret values masked. */
export const editableText = (object: KubeObject) =>
  stringify(decisivePart(object, true), { compat: "yaml-1.1", lineWidth: 0, aliasDuplicateObjects: false });

const leavesOf = (tree: unknown): unknown[] =>
  typeof tree === "object" && tree !== null ? Object.values(tree).flatMap(leavesOf) : [tree];

/** Puts back the values that `editableText` masked. */
export function unmasked(applied: KubeObject, live: KubeObject): KubeObject {
  const [shown = [], real = []] = [true, false].map((isMasked) => leavesOf(decisivePart(live, isMasked)));
  const behind = new Map(shown.map((leaf, at) => [leaf, real[at]]));
  const restored = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(restored);
    if (isRecord(value)) return mapValues(value, restored);
    if (typeof value !== "string" || !value.match(MASKS)) return value;
    // A snapshot's own values are masks already, and stand for themselves.
    if (behind.has(value) || leavesOf(live).includes(value)) return behind.get(value) ?? value;
    throw new InputError(
      `${named(applied)} has a masked value that was edited, or is out of date. Type the whole value, or load the object again`,
    );
  };
  return restored(applied) as KubeObject;
}
