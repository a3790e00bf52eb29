import { isWithin } from "@/lib/fleet/version";
import { isRecord, mapValues } from "@/lib/kube/documents";
import type { KubeObject, Labels } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { CLUSTER_SCOPED } from "@/lib/plan/placement";
import type { BundleToRender } from "./bundle";
import { type Document, objectsOf } from "./documents";
import { isCrdFile, type Output } from "./helm";
import { isHook, isKnownHook } from "./hooks";
import { kustomize } from "./kustomize";
import { RenderFailure } from "./limits";
import type { Runner } from "./runner";
import type { RenderInput } from "./types";

/** What an agent does to Helm's output. */
export interface RenderingAgent {
  /** Helm 4 post-renders hooks too, and only then tells them from the rest. */
  hasHelm4: boolean;
  /** Which objects get the resource policy `keep`. */
  keeps: "none" | "crds" | "from-first-crd";
  dropsNullEntries: boolean;
  namespace?: string;
}

export interface Deployed {
  objects: KubeObject[];
  hooks: KubeObject[];
  installedCrds: KubeObject[];
}

/** An agent of unknown version counts as the newest. */
export function agentOf({ agentVersion, options }: Pick<RenderInput, "agentVersion" | "options">): RenderingAgent {
  const keepsCrds = !options.deleteCRDResources && !isWithin(agentVersion, "<0.9.1");
  const kept = isWithin(agentVersion, "<0.10.4") ? "from-first-crd" : "crds";
  return {
    hasHelm4: !isWithin(agentVersion, "<0.15.0"),
    keeps: keepsCrds ? kept : "none",
    dropsNullEntries: isWithin(agentVersion, "<0.12.4"),
    namespace: options.namespace || undefined,
  };
}

/** One value that is not text, such as an unquoted `true`, makes the agent drop all labels or all annotations. */
function textsOf(entries: unknown, agent: RenderingAgent): Labels {
  if (!isRecord(entries)) return {};
  const texts = agent.dropsNullEntries ? entries : mapValues(entries, (value) => value ?? "");
  return Object.values(texts).every((value) => typeof value === "string") ? (texts as Labels) : {};
}

function stamped(object: KubeObject, agent: RenderingAgent, isKept: boolean): KubeObject {
  const { labels: givenLabels, annotations: givenAnnotations, ...metadata } = object.metadata;
  const labels = textsOf(givenLabels, agent);
  const annotations = { ...textsOf(givenAnnotations, agent), ...(isKept && { "helm.sh/resource-policy": "keep" }) };
  return {
    ...object,
    metadata: {
      ...metadata,
      ...(agent.namespace && { namespace: agent.namespace }),
      ...(Object.keys(labels).length > 0 && { labels }),
      ...(Object.keys(annotations).length > 0 && { annotations }),
    },
  };
}

function refuseUnfit(objects: KubeObject[], agent: RenderingAgent) {
  for (const { apiVersion, kind, metadata } of objects) {
    if (!apiVersion || !kind) throw new RenderFailure("An object lacks its kind or apiVersion", metadata.name);
    if (agent.namespace && CLUSTER_SCOPED.has(kind) && /^v1$|^policy\/|\.k8s\.io\//.test(apiVersion))
      throw new RenderFailure(
        "Fleet refuses a cluster-scoped object in a bundle that sets namespace or targetNamespace",
        `${kind} ${metadata.name}`,
      );
  }
}

function allStamped(objects: KubeObject[], agent: RenderingAgent) {
  refuseUnfit(objects, agent);
  const firstCrd = objects.findIndex(({ kind }) => kind === CRDS.kind);
  const isKept = ({ kind }: KubeObject, index: number) =>
    agent.keeps === "from-first-crd"
      ? firstCrd >= 0 && index >= firstCrd
      : agent.keeps === "crds" && kind === CRDS.kind;
  return objects.map((object, index) => stamped(object, agent, isKept(object, index)));
}

const documentsOf = (outputs: Output[]) => outputs.map(({ document }) => document as Document);

export async function postRender(
  runner: Runner,
  bundle: BundleToRender,
  outputs: Output[],
  agent: RenderingAgent,
): Promise<Deployed> {
  const filled = outputs.filter(({ document }) => document);
  const templated = filled.filter(({ source }) => !isCrdFile(source));
  const bypasses = ({ document }: Output) => !agent.hasHelm4 && isHook(document);
  const passed = templated.filter((output) => !bypasses(output));
  const texts = passed.map(({ text }) => text);
  const documents = bundle.kustomization ? await kustomize(runner, bundle.kustomization, texts) : documentsOf(passed);
  const objects = allStamped([...documents.flatMap(objectsOf), ...bundle.rawObjects], agent);
  const crdDocuments = documentsOf(filled.filter(({ source }) => isCrdFile(source)));
  return {
    objects: agent.hasHelm4 ? objects.filter((object) => !isHook(object)) : objects,
    hooks: agent.hasHelm4 ? objects.filter(isKnownHook) : documentsOf(templated.filter(bypasses)).flatMap(objectsOf),
    installedCrds: crdDocuments.flatMap(objectsOf).filter(({ kind }) => kind),
  };
}
