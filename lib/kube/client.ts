import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import type { KubeConfig } from "@kubernetes/client-node";
import { ignoring, KubeError } from "./errors";
import { ListSplitter } from "./list-splitter";
import { type Address, groupOf, type KubeObject, migrated, type Resource, resourceName } from "./object";
import { type KubeRequest, Transport } from "./transport";

const PAGE_SIZE = 500;
const WATCH_SECONDS = 240;
const accepting = (kind: string) => ({ accept: `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json` });

export interface ListOptions extends Pick<KubeRequest, "sharesConnection"> {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
  /** The size of a page. */
  limit?: number;
}

export interface WatchEvent<T> {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  object: T;
}

interface Page<T> {
  items: T[] | null;
  metadata: { continue?: string; remainingItemCount?: number; resourceVersion: string };
}

export interface WriteOptions {
  subresource?: string;
  dryRun?: boolean;
  fieldManager?: string;
  /** The user to impersonate. */
  as?: string;
}

const writing = ({ dryRun, fieldManager, as }: WriteOptions, contentType = "application/json") => ({
  query: { dryRun: dryRun ? "All" : undefined, fieldManager },
  headers: { "content-type": contentType, ...(as && { "Impersonate-User": as }) },
});

export const apiRoot = (apiVersion: string) => (groupOf(apiVersion) ? `/apis/${apiVersion}` : `/api/${apiVersion}`);

function target(verb: string, type: Resource, { namespace, name }: Partial<Address>, subresource?: string) {
  const segments = [namespace && "namespaces", namespace, type.plural, name, subresource];
  const path = segments.flatMap((segment) => (segment ? [encodeURIComponent(segment)] : [])).join("/");
  return { path: `${apiRoot(type.apiVersion)}/${path}`, action: `${verb} ${resourceName(type)}` };
}

/** Items of built-in and metadata-only lists do not carry their own kind. */
const listed = <T extends KubeObject>(type: Resource<T>, item: T) =>
  migrated(type, { ...item, apiVersion: type.apiVersion, kind: type.kind });

/** One cluster's API, as the current context of a kubeconfig sees it. */
export class KubeClient {
  private readonly transport: Transport;

  constructor(private readonly config: KubeConfig) {
    this.transport = new Transport(config);
  }

  get server() {
    return this.transport.server;
  }

  /** For a program that must act as this client does. It holds the credentials. */
  kubeconfig() {
    const { config } = this;
    const { clusters, users, ...rest } = JSON.parse(config.exportConfig());
    const { cluster, user } = config.getContextObject(config.currentContext) ?? {};
    const first = (entries: { name: string }[], name?: string) => entries.filter((it) => it.name === name).slice(0, 1);
    const contexts = [{ name: config.currentContext, context: { cluster, user } }];
    return JSON.stringify({ ...rest, contexts, clusters: first(clusters, cluster), users: first(users, user) });
  }

  call<T>(call: KubeRequest) {
    return this.transport.json<T>(call);
  }

  async get<T extends KubeObject>(type: Resource<T>, address: Address) {
    return migrated(type, await this.call<T>({ method: "GET", ...target("get", type, address) }));
  }

  find<T extends KubeObject>(type: Resource<T>, address: Address) {
    return this.get(type, address).catch(ignoring(404));
  }

  async *pages<T extends KubeObject>(type: Resource<T>, options: ListOptions = {}) {
    const { namespace, labelSelector, fieldSelector, metadataOnly, sharesConnection, limit = PAGE_SIZE } = options;
    let next: string | undefined;
    do {
      const page = await this.call<Page<T>>({
        method: "GET",
        ...target("list", type, { namespace }),
        query: { labelSelector, fieldSelector, limit: String(limit), continue: next },
        headers: metadataOnly ? accepting("PartialObjectMetadataList") : {},
        sharesConnection,
      });
      const items = (page.items ?? []).map((item) => listed(type, item));
      next = page.metadata.continue;
      const { resourceVersion, remainingItemCount: remaining } = page.metadata;
      yield { items, resourceVersion, remaining, isLast: !next };
    } while (next);
  }

  async list<T extends KubeObject>(type: Resource<T>, options: ListOptions = {}): Promise<T[]> {
    const all: T[] = [];
    for await (const { items } of this.pages(type, options)) all.push(...items);
    return all;
  }

  /**
   * The whole list in one answer, from the API server's memory, which is several times faster than pages from etcd.
   * It may be a little behind. Resolves to its `resourceVersion`.
   */
  async listCached<T extends KubeObject>(
    type: Resource<T>,
    options: ListOptions,
    take: (item: T) => void,
    signal: AbortSignal,
  ) {
    const { namespace, labelSelector, fieldSelector } = options;
    const query = { labelSelector, fieldSelector, resourceVersion: "0" };
    const response = await this.transport.open({
      method: "GET",
      ...target("list", type, { namespace }),
      query,
      signal,
    });
    const splitter = new ListSplitter();
    try {
      for await (const chunk of response) {
        for (const item of splitter.push(chunk)) take(listed(type, item as T));
        // The next chunk is mostly there already, and pages must be answered meanwhile.
        await setImmediate();
      }
      return (splitter.end() as Page<T>).metadata.resourceVersion;
    } catch {
      throw new KubeError(0, `The list of ${resourceName(type)} was cut off`);
    }
  }

  /** Resolves once the watch is open. Its events end when the server closes it, and throw 410 when it has expired. */
  async watch<T extends KubeObject>(type: Resource<T>, options: ListOptions, from: string, signal: AbortSignal) {
    const { namespace, labelSelector, fieldSelector, metadataOnly, sharesConnection } = options;
    const response = await this.transport.open({
      method: "GET",
      ...target("watch", type, { namespace }),
      query: {
        labelSelector,
        fieldSelector,
        watch: "true",
        allowWatchBookmarks: "true",
        resourceVersion: from,
        timeoutSeconds: String(WATCH_SECONDS),
      },
      headers: metadataOnly ? accepting("PartialObjectMetadata") : {},
      sharesConnection,
      signal,
      // A quiet resource sends nothing at all, so only silence past the server's own limit proves a dead connection.
      idleLimitMs: (WATCH_SECONDS + 15) * 1000,
    });
    return watchEvents<T>(response, resourceName(type));
  }

  create<T extends KubeObject>(type: Resource<T>, object: T, options: WriteOptions = {}) {
    return this.call<T>({
      method: "POST",
      ...target("create", type, { namespace: object.metadata.namespace }),
      ...writing(options),
      body: object,
    });
  }

  /** Fails with 409 when the object has changed since its `resourceVersion`. */
  update<T extends KubeObject>(type: Resource<T>, object: T, { subresource }: Pick<WriteOptions, "subresource"> = {}) {
    return this.call<T>({ method: "PUT", ...target("update", type, object.metadata, subresource), body: object });
  }

  /** A JSON merge patch, or as a list a JSON patch. A `metadata.resourceVersion` or `uid` in it is a precondition. */
  patch<T extends KubeObject>(type: Resource<T>, address: Address, patch: object, options: WriteOptions = {}) {
    return this.call<T>({
      method: "PATCH",
      ...target("patch", type, address, options.subresource),
      ...writing(options, `application/${Array.isArray(patch) ? "json" : "merge"}-patch+json`),
      body: patch,
    });
  }

  /** Creates the object or takes over its fields, by server-side apply. */
  apply<T extends KubeObject>(type: Resource<T>, object: T) {
    return this.call<T>({
      method: "PATCH",
      ...target("patch", type, object.metadata),
      query: { fieldManager: "holdfast", force: "true" },
      headers: { "content-type": "application/apply-patch+yaml" },
      body: object,
    });
  }

  /** `deleteOptions` is Kubernetes' `DeleteOptions`: `preconditions`, `dryRun`, `gracePeriodSeconds` and so on. */
  async delete(type: Resource, address: Address, deleteOptions: object = {}, { as }: Pick<WriteOptions, "as"> = {}) {
    await this.call({
      method: "DELETE",
      ...target("delete", type, address),
      ...writing({ as }),
      body: { apiVersion: "v1", kind: "DeleteOptions", propagationPolicy: "Background", ...deleteOptions },
    });
  }

  close() {
    this.transport.close();
  }
}

async function* watchEvents<T>(response: NodeJS.ReadableStream & { destroy(): void }, name: string) {
  try {
    for await (const line of createInterface({ input: response })) {
      const event = JSON.parse(line) as WatchEvent<T> | { type: "ERROR"; object: { code: number; message: string } };
      if (event.type === "ERROR")
        throw new KubeError(event.object.code, `Cannot watch ${name}: ${event.object.message}`);
      yield event;
    }
  } catch (error) {
    // A line cut short may hold part of a Secret, and the parser's message would quote it.
    throw error instanceof KubeError ? error : new KubeError(0, `The watch on ${name} was cut off`);
  } finally {
    response.destroy();
  }
}
