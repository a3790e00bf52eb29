import { messageOf } from "@/lib/base/errors";
import { keptIn, oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { mergedOptions } from "@/lib/fleet/options";
import {
  BUNDLE_DEPLOYMENTS,
  BUNDLES,
  type Bundle,
  type BundleFile,
  type DeploymentOptions,
  LABEL,
} from "@/lib/fleet/types";
import type { Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { idOf } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { fetchFiles } from "@/lib/render/fetch";
import { sha256 } from "@/lib/render/fetch/digest";
import { type Files, Unpacker } from "@/lib/render/files";
import { LIMITS } from "@/lib/render/limits";
import { named } from "./input";
import type { ClusterPlacement } from "./moves";

/** A parser's message would quote the values. */
function valuesIn(base64: string, bundle: Bundle): Values {
  try {
    const values = JSON.parse(Buffer.from(base64, "base64").toString() || "{}");
    if (isRecord(values)) return values;
  } catch {}
  throw new Error(`The values Secret of ${named(bundle)} is masked, or does not hold values`);
}

const withStoredValues = <T extends DeploymentOptions>(options: T, stored: Map<string, Values>, key = ""): T =>
  stored.has(key) ? { ...options, helm: { ...options.helm, values: stored.get(key) } } : options;

export const sortedJson = (tree: unknown) =>
  JSON.stringify(tree, (_, value) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );

const digestOf = (files: Files) =>
  sha256(JSON.stringify([...files].map(([name, content]) => `${sha256(content)} ${name}`).sort()));

/** `fleet apply` packs a chart's dependencies and writes its lock file anew at each run, with the time in both. */
function withoutBuildTimes(files: Files, unpacker: Unpacker): Files {
  const timeless = ([name, content]: [string, Buffer]): [string, Buffer][] => {
    if (/(^|\/)(Chart|requirements)\.lock$/.test(name))
      return [[name, Buffer.from(content.toString("latin1").replace(/^generated: "[\w:.+-]+"$/m, ""), "latin1")]];
    const [, chart = "", archive] = name.match(/^(.*\/)?(charts\/[^/]+\.tgz)$/) ?? [];
    if (!archive) return [[name, content]];
    const unpacked = [...unpacker.withSubcharts(new Map([[archive, content]]))];
    // No file of a Bundle has such a name, so none can pass for one from an archive.
    return unpacked.map(([path, data]) => [`\0${chart}${path}`, data]);
  };
  return new Map([...files].flatMap(timeless));
}

export const digestsOfFiles = oncePer((files: BundleFile[]) => {
  const unpacker = new Unpacker(LIMITS);
  const decoded = unpacker.decode(files);
  return { exact: digestOf(decoded), timeless: digestOf(withoutBuildTimes(decoded, unpacker)) };
});

/** The store replaces a Bundle's object when it changes, and one Bundle is asked about for each of its clusters. */
const storedDigests = new WeakMap<Bundle, ReturnType<typeof digestsOfFiles>>();

/** Reads what Bundles hold, wherever Fleet keeps it, and each only once. Each method throws a sentence when it cannot. */
export class BundleContents {
  private readonly values = new Map<string, Promise<Record<string, string>>>();
  private readonly stored = new Map<string, Promise<Bundle | undefined>>();

  constructor(private readonly source: Source) {}

  /** The live store leaves out a Bundle's files. Nothing for those that the agent downloads. */
  async files(bundle: Bundle) {
    const { resources, contentsId, helmOpOptions } = bundle.spec ?? {};
    if (resources || contentsId || helmOpOptions) return resources;
    const whole = await keptIn(this.stored, idOf(bundle), () => this.source.find(BUNDLES, bundle.metadata));
    if (!whole?.spec?.resources) throw new Error(`The files of ${named(bundle)} could not be read`);
    const { uid, generation } = whole.metadata;
    if (uid !== bundle.metadata.uid || generation !== bundle.metadata.generation)
      throw new Error(`${named(bundle)} changed while it was read`);
    return whole.spec.resources;
  }

  /** Equal for equal files, whatever their order and encoding, and also where a registry has them. */
  async filesDigests(placement: ClusterPlacement) {
    const { bundle } = placement;
    const digest =
      storedDigests.get(bundle) ?? digestsOfFiles((await this.files(bundle)) ?? (await this.inRegistry(placement)));
    storedDigests.set(bundle, digest);
    return digest;
  }

  /** The data of its values Secret, if it has one. */
  async storedValues(bundle: Bundle) {
    const hash = bundle.spec?.valuesHash;
    if (!hash) return undefined;
    if (hash !== this.source.fleet().find(BUNDLES, idOf(bundle))?.spec?.valuesHash)
      throw new Error(`The valuesHash of ${named(bundle)} stands for other values than its Secret holds`);
    return keptIn(this.values, idOf(bundle), async () => {
      const unread = `The values Secret of ${named(bundle)} could not be read`;
      const secret = await this.source.find(SECRETS, bundle.metadata).catch((error) => {
        throw new Error(`${unread}: ${messageOf(error)}`);
      });
      if (!secret?.data) throw new Error(unread);
      return secret.data;
    });
  }

  /** Merged, with their values, and not yet templated. */
  async options({ bundle, targets }: ClusterPlacement): Promise<DeploymentOptions> {
    const stored = await this.valuesByKey(bundle);
    const { helm = {}, ...others } = mergedOptions(bundle, targets, this.source.fleet().version, stored);
    // `fleet apply` has merged these files into the values. It prints their names, and does not always store them.
    const { valuesFiles: _, ...rest }: typeof helm & { valuesFiles?: string[] } = helm;
    return Object.keys(rest).length ? { ...others, helm: rest } : others;
  }

  /** With its values where they were before Fleet moved them into a Secret. */
  async withValues(bundle: Bundle): Promise<Bundle> {
    const stored = await this.valuesByKey(bundle);
    const { valuesHash: _, targets = [], ...spec } = bundle.spec ?? {};
    const filled = targets.map((target) => withStoredValues(target, stored, target.name));
    return { ...bundle, spec: { ...withStoredValues(spec, stored, "values.yaml"), targets: filled } };
  }

  private async valuesByKey(bundle: Bundle) {
    const data = Object.entries((await this.storedValues(bundle)) ?? {});
    return new Map(data.map(([key, base64]) => [key, valuesIn(base64, bundle)]));
  }

  private async inRegistry({ bundle, cluster }: ClusterPlacement) {
    const contentId = bundle.spec?.contentsId;
    if (!contentId) return [];
    const { name, namespace = "" } = bundle.metadata;
    const { apiVersion, kind } = BUNDLE_DEPLOYMENTS;
    const metadata = { name, namespace: cluster.status?.namespace, labels: { [LABEL.bundleNamespace]: namespace } };
    const deployment = { apiVersion, kind, metadata, spec: { ociContents: true } };
    const fetched = await fetchFiles(this.source.find.bind(this.source), deployment, { options: {}, contentId });
    if ("failure" in fetched) throw new Error(fetched.failure);
    return fetched.files;
  }
}
