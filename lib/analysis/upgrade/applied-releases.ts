import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { messageOf } from "@/lib/base/errors";
import { oncePer } from "@/lib/base/memo";
import { BackgroundCache } from "@/lib/cluster/background-cache";
import type { Source } from "@/lib/cluster/source";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { Rendered } from "@/lib/helm/rendering";
import { idOf } from "@/lib/kube/object";
import type { AppliedOf } from "@/lib/plan/applied-release";
import { digest } from "@/lib/plan/coverage";
import type { Reading } from "@/lib/plan/plan";
import type { Renderer } from "@/lib/render/renderer";
import { renderApplied } from "./applied";

const PARALLEL_RENDERS = 8;
const RETRY_MS = 60_000;
const MOST_ROUNDS = 5;
const POLICY = "/metadata/annotations/helm.sh~1resource-policy";

type Outcome = NonNullable<ReturnType<AppliedOf>>;
type Read = (cluster: string) => Promise<Reading>;

/** One bundle has the same manifest on most of its clusters, so equal ones are kept once. */
const MANIFESTS = new LRUCache<string, string>({ maxSize: 2 ** 24, sizeCalculation: (text) => text.length + 1 });

function shared(manifest: string) {
  if (!MANIFESTS.has(manifest)) MANIFESTS.set(manifest, manifest);
  return MANIFESTS.get(manifest) ?? manifest;
}

/** The agent's list has settled a doubt that is only about which objects there are. */
const knowsPolicies = ({ doubts, unknownFields }: Rendered) =>
  doubts.every((doubt) => doubt.startsWith("Which objects")) &&
  !unknownFields.some(({ paths }) => paths.some((path) => POLICY.startsWith(path)));

const keyOf = oncePer(({ metadata, spec, status }: BundleDeployment) =>
  digest([
    [metadata.uid, metadata.namespace, metadata.name, spec?.deploymentID, status?.appliedDeploymentID, status?.release],
    status?.resources?.map(({ kind, namespace, name }) => [kind, namespace, name]),
  ]),
);

/** Renders, for plans of uninstalls, the releases on clusters that cannot be read. Only those that a plan asks for. */
export class AppliedReleases {
  private readonly cache: BackgroundCache<Outcome>;
  private readonly limit = pLimit(PARALLEL_RENDERS);

  constructor(
    private readonly source: Source,
    private readonly renderer: Renderer,
    onLoad?: () => void,
  ) {
    this.cache = new BackgroundCache(RETRY_MS, onLoad);
  }

  /** A plan from this reading has the renders that are done, and starts the others. */
  into(reading: Reading, cluster: string, onMissing?: (rendered: () => Promise<unknown>) => void): Reading {
    const { state, route } = this.source.cluster(cluster);
    if (!("unread" in reading) || state !== "unread") return reading;
    const appliedOf: AppliedOf = (given) => {
      // A plan may have put the staged options in place of the deployed ones.
      const deployment = this.source.fleet().find(BUNDLE_DEPLOYMENTS, idOf(given)) ?? given;
      const load = () => this.limit(async () => (known && "record" in known ? known : this.render(deployment)));
      const wanted = { key: `${keyOf(deployment)} ${route}`, version: "", load };
      const known: Outcome | undefined = this.cache.peek(wanted);
      if (!known) onMissing?.(() => this.cache.fresh({ ...wanted, notBefore: 0 }));
      return known;
    };
    return { ...reading, appliedOf };
  }

  /** What `plan` gives once the renders that it asks for are done. It is called again for that. */
  async planWith<T>(read: Read, plan: (read: Read) => Promise<T>): Promise<T> {
    for (let round = 1; ; round++) {
      const missing: (() => Promise<unknown>)[] = [];
      const planned = await plan(async (cluster) => this.into(await read(cluster), cluster, (it) => missing.push(it)));
      // An agent that keeps reporting something new must not keep a plan from ever being made.
      if (!missing.length || round >= MOST_ROUNDS) return planned;
      await Promise.all(missing.map((rendered) => rendered()));
    }
  }

  awaited(since?: number) {
    return this.cache.awaited(since);
  }

  private async render(deployment: BundleDeployment): Promise<Outcome> {
    const { source, renderer } = this;
    const fleet = source.fleet();
    try {
      const { record, rendered } = await renderApplied(source, renderer, fleet, deployment);
      return {
        record: { ...record, manifest: shared(record.manifest ?? "") },
        knowsPolicies: knowsPolicies(rendered),
        hasRoute: source.cluster(fleet.clusterIdOf(deployment)).route !== "none",
      };
    } catch (error) {
      return { problem: messageOf(error) };
    }
  }
}
