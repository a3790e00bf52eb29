import type { ComparePatch, ListedResource, ModifiedResource } from "@/lib/fleet/types";
import { apiRoot, type KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { type KubeObject, type Resource, resource } from "@/lib/kube/object";
import type { Workload } from "@/lib/kube/resources";
import type { ControlLoop } from "../kubernetes/control-loop";
import { parseObjects } from "../kubernetes/objects";
import { crashes } from "../node/pod-effects";
import { differs } from "./changes";
import { patchFor } from "./modified";
import { HASH_LABEL, ID_ANNOTATION, ID_PREFIX } from "./post-render";
import type { Revision } from "./releases";
import type { Deployment } from "./types";

interface Served {
  name: string;
  kind: string;
  namespaced: boolean;
}

export interface Findings {
  resources: ListedResource[];
  modified: ModifiedResource[];
  unready: (ListedResource & { summary: { state: string; transitioning: boolean; message: string[] } })[];
}

const apartFromStatus = ({ metadata, ...fields }: KubeObject) => [
  { ...fields, status: undefined },
  { ...metadata, resourceVersion: undefined, managedFields: undefined },
];

function isIgnored({ apiVersion, kind, namespace, name = "" }: ListedResource, rule: ComparePatch) {
  if (!rule.operations?.some(({ op }) => op === "ignore")) return false;
  if (rule.apiVersion !== apiVersion || rule.kind !== kind || (rule.namespace ?? "") !== (namespace ?? ""))
    return false;
  try {
    return new RegExp(rule.name ?? "").test(name);
  } catch {
    // Fleet, too, discards a name that is no regular expression.
    return false;
  }
}

/** It does not wait for pods, which the sandbox's node starts at once. */
function neverGetsReady({ kind, spec }: Workload) {
  const pod = spec?.template?.spec;
  return kind !== "Job" && pod !== undefined && crashes({ spec: pod });
}

function unreadySummary({ kind, spec }: Workload) {
  const available = `Available: 0/${spec?.replicas ?? 1}`;
  const message = kind === "Deployment" ? ["Deployment does not have minimum availability.", available] : [available];
  return { state: kind === "Deployment" ? "updating" : "in-progress", transitioning: true, message };
}

const sortKey = ({ apiVersion, kind, namespace = "", name }: ListedResource) =>
  [apiVersion, kind, namespace, name].join("/");

/** Compares a release's manifest with the cluster, and names the bundle whenever one of its objects changes. */
export class Monitor {
  private readonly served = new Map<string, Served>();

  constructor(
    private readonly loop: ControlLoop,
    private readonly client: KubeClient,
    private readonly onChange: (bundle: string) => void,
  ) {}

  async inspect({ spec }: Deployment, revision: Revision): Promise<Findings> {
    const rules = spec.options?.diff?.comparePatches ?? [];
    const resources: ListedResource[] = [];
    const modified: ModifiedResource[] = [];
    const objects: KubeObject[] = [];
    for (const desired of parseObjects(revision.manifest)) {
      const { apiVersion, kind, metadata } = desired;
      const served = await this.discover(desired);
      const namespace = served?.namespaced === false ? undefined : metadata.namespace || revision.namespace;
      const listed = { apiVersion, kind, namespace, name: metadata.name };
      const live = served && (await this.client.find(resource(apiVersion, kind, served.name), listed));
      if (live && live.metadata.labels?.[HASH_LABEL] === metadata.labels?.[HASH_LABEL]) {
        resources.push(listed);
        objects.push(live);
        const patch = patchFor(desired, live, rules);
        if (patch) modified.push({ ...listed, patch });
      } else if (!rules.some((rule) => isIgnored(listed, rule)))
        modified.push({ ...listed, missing: true, ...(live && { exist: true }) });
    }
    const unready = resources.flatMap((listed, at) => {
      const object = objects[at] as Workload;
      return neverGetsReady(object) ? { ...listed, summary: unreadySummary(object) } : [];
    });
    return { resources, unready, modified: modified.sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1)) };
  }

  private async discover({ apiVersion, kind }: KubeObject) {
    const id = `${apiVersion} ${kind}`;
    if (this.served.has(id)) return this.served.get(id);
    const call = { method: "GET", path: apiRoot(apiVersion), action: `discover ${apiVersion}` };
    const group = await this.client.call<{ resources: Served[] }>(call).catch(ignoring(404));
    const served = group?.resources.find((it) => it.kind === kind && !it.name.includes("/"));
    if (served && !this.served.has(id)) {
      this.served.set(id, served);
      this.watch(resource(apiVersion, kind, served.name));
    }
    return served;
  }

  private watch(type: Resource) {
    this.loop.watch(
      this.client,
      type,
      (change) => {
        const id = change.object.metadata.annotations?.[ID_ANNOTATION];
        if (id && differs(change, apartFromStatus)) this.onChange(id.slice(ID_PREFIX.length));
      },
      { labelSelector: HASH_LABEL },
    );
  }
}
