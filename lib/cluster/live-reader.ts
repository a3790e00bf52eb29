import { LRUCache } from "lru-cache";
import { messageOf } from "@/lib/base/errors";
import type { ObjectLookup } from "@/lib/drift/release/judge";
import { bundledSchema, schemasIn } from "@/lib/drift/schema/schema";
import { HASH_LABEL } from "@/lib/fleet/types";
import { isReleaseSecret, RELEASE_SELECTOR } from "@/lib/helm/release";
import type { Capabilities } from "@/lib/kube/capabilities";
import { apiRoot, type KubeClient, type ListOptions } from "@/lib/kube/client";
import { type Discovery, type DiscoveryRequest, discover, type Served } from "@/lib/kube/discovery";
import { hasStatus, ignoring } from "@/lib/kube/errors";
import { type Address, addressText, idOf, type Kind, type KubeObject, type Resource } from "@/lib/kube/object";
import { AUTOSCALERS, SECRETS } from "@/lib/kube/resources";
import { liveSecretValues } from "@/lib/masking/secret-values";
import type { ObjectReader, ReadScope } from "./object-reader";

/** Past this many objects of one kind that lack Fleet's label in one namespace, one list is cheaper. */
const MOST_GETS = 5;

/** A document's URL holds a hash of its content, so clusters with the same API share one download. */
const SCHEMAS = new LRUCache<string, ReturnType<typeof schemasIn>>({ max: 300 });

interface OpenApiIndex {
  paths?: Record<string, { serverRelativeURL: string }>;
}

/** What all readers of one cluster share. */
interface ReadCluster {
  client: KubeClient;
  discovery: Discovery;
  readCapabilities(): Promise<Capabilities | undefined>;
}

/** One list for each kind serves every bundle. Only what such a list lacks is asked for by name. */
export class LiveReader implements ObjectReader {
  private readonly answers = new Map<string, Promise<unknown>>();
  private readonly gets = new Map<string, number>();
  private readonly client: KubeClient;
  private readonly discovery: Discovery;
  private readonly readCapabilities: ReadCluster["readCapabilities"];

  /** `spend` resolves when the next request may be sent. */
  constructor(
    { client, discovery, readCapabilities }: ReadCluster,
    private readonly spend: () => Promise<void>,
    private readonly scope: ReadScope = {},
  ) {
    [this.client, this.discovery, this.readCapabilities] = [client, discovery, readCapabilities];
  }

  async revisions({ namespace, name }: Required<Address>) {
    const labelSelector = `${RELEASE_SELECTOR},name=${name}`;
    return (await this.list(SECRETS, { namespace, labelSelector })).filter(isReleaseSecret);
  }

  secretValuesIn(namespace: string) {
    const options = { namespace, fieldSelector: "type!=helm.sh/release.v1" };
    return this.once(`secrets ${namespace}`, async () => liveSecretValues(await this.list(SECRETS, options)));
  }

  async look(type: Kind, address: Required<Address>): Promise<ObjectLookup> {
    let namespace: string | undefined = address.namespace;
    try {
      const served = await this.served(type);
      if (!served) return { namespace, isUnserved: true };
      if (!served.namespaced) namespace = undefined;
      const labelled = this.scope.byName ? undefined : await this.labelledById(type);
      const listed = labelled?.get(addressText({ ...address, namespace }));
      return { namespace, live: listed ?? (await this.byName(served, { ...address, namespace })) };
    } catch (error) {
      return { namespace, doubt: messageOf(error) };
    }
  }

  served(type: Kind) {
    return this.once(`served ${type.apiVersion} ${type.kind}`, () => this.discovery.served(type, this.ask));
  }

  async labelled(type: Kind) {
    return [...(await this.labelledById(type)).values()];
  }

  autoscalers() {
    return this.once("autoscalers", async () => {
      const served = await this.served(AUTOSCALERS);
      return served ? this.list(served, {}) : [];
    }).catch(() => undefined);
  }

  capabilities() {
    return this.once("capabilities", this.readCapabilities).catch(() => undefined);
  }

  async schema(type: Kind) {
    const schemas = await this.once(`schemas ${type.apiVersion}`, async () => {
      const path = `/openapi/v3${apiRoot(type.apiVersion)}`;
      const hash = await this.schemaHash(type.apiVersion);
      if (!hash) return undefined;
      const url = `${path}?hash=${hash}`;
      if (!SCHEMAS.has(url)) SCHEMAS.set(url, schemasIn(await this.ask(path, { hash })));
      return SCHEMAS.get(url);
    }).catch(() => undefined);
    return schemas?.(type) ?? bundledSchema(type);
  }

  private async schemaHash(apiVersion: string) {
    const { schemaHashes } = this.discovery;
    if (!this.scope.byName || !schemaHashes.get(apiVersion)) {
      const index = await this.ask<OpenApiIndex>("/openapi/v3");
      const url = index?.paths?.[apiRoot(apiVersion).slice(1)]?.serverRelativeURL;
      schemaHashes.set(apiVersion, url?.match(/hash=(\w+)/)?.[1]);
    }
    return schemaHashes.get(apiVersion);
  }

  /** Without the right to list a kind everywhere, its objects are still read one by one. */
  private labelledById(type: Kind) {
    return this.once(`labelled ${type.apiVersion} ${type.kind}`, async () => {
      const { marks } = this.scope;
      const labelSelector = marks ? `${HASH_LABEL} in (${marks.join()})` : HASH_LABEL;
      const objects = await this.served(type)
        .then((served) => (served ? this.list(served, { labelSelector }) : []))
        .catch((error) => {
          if (hasStatus(error, 404)) this.discovery.forget(type);
          else if (!hasStatus(error, 403)) throw error;
          return [];
        });
      return new Map(objects.map((object) => [idOf(object), object]));
    });
  }

  private async byName(type: Served, { namespace, name }: Address) {
    const key = `${type.apiVersion} ${type.kind} ${namespace}`;
    this.gets.set(key, (this.gets.get(key) ?? 0) + 1);
    if ((this.gets.get(key) ?? 0) > MOST_GETS) {
      const all = await this.once(`all ${key}`, () => this.list(type, { namespace }).catch(() => undefined));
      if (all) return all.find(({ metadata }) => metadata.name === name);
    }
    await this.spend();
    return this.client.find(type, { namespace, name });
  }

  private async list<T extends KubeObject>(type: Resource<T>, options: ListOptions) {
    const all: T[] = [];
    await this.spend();
    for await (const { items, isLast } of this.client.pages(type, options)) {
      all.push(...items);
      if (!isLast) await this.spend();
    }
    return all;
  }

  private readonly ask: DiscoveryRequest = <T>(path: string, query?: Record<string, string>) =>
    this.once(`ask ${path}`, async () => {
      await this.spend();
      return discover<T>(this.client, path, query).catch(ignoring(404));
    });

  private once<T>(key: string, load: () => Promise<T>) {
    if (!this.answers.has(key)) this.answers.set(key, load());
    return this.answers.get(key) as Promise<T>;
  }
}
