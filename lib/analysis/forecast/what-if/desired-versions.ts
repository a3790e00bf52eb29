import { isDeepStrictEqual } from "node:util";
import type { Desired } from "@/lib/analysis/upgrade/types";
import { messageOf } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { mergedOptions } from "@/lib/fleet/options";
import { templateContext, templatingOf } from "@/lib/fleet/options-templating";
import { BUNDLES, type Bundle, type BundleFile, type DeploymentOptions } from "@/lib/fleet/types";
import type { Values } from "@/lib/helm/yaml";
import { isRecord } from "@/lib/kube/documents";
import { idOf } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { MASKS } from "@/lib/masking/mask";
import { renderTemplates } from "@/lib/render/values-template";
import { named } from "./input";
import type { ClusterMove, ClusterPlacement } from "./moves";

function once<T>(loads: Map<string, Promise<T>>, key: string, load: () => Promise<T>) {
  const loading = loads.get(key) ?? load();
  loads.set(key, loading);
  return loading;
}

/** A parser's message would quote the values. */
function valuesIn(base64: string, bundle: Bundle): Values {
  try {
    const values = JSON.parse(Buffer.from(base64, "base64").toString() || "{}");
    if (isRecord(values)) return values;
  } catch {}
  throw new Error(`The values Secret of ${named(bundle)} is masked, or does not hold values`);
}

const byName = (files: BundleFile[] | undefined) =>
  new Map(files?.map(({ name, content, encoding }) => [name, [content || "", encoding || ""]]));

/** Works out what Fleet would stage, reading each Bundle's files and values once. */
export class DesiredVersions {
  private readonly values = new Map<string, Promise<Map<string, Values>>>();
  private readonly stored = new Map<string, Promise<Bundle | undefined>>();

  constructor(private readonly source: Source) {}

  /** Nothing when Fleet would stage what it does now. */
  async after({ from, to }: ClusterMove): Promise<Desired | { unknown: string } | undefined> {
    try {
      const options = await this.optionsOf(to);
      if (from && (await this.isSame(from, to, options).catch(() => false))) return undefined;
      const files = await this.filesOf(to.bundle);
      if (files?.some(({ content }) => content?.replace(MASKS, "") === "" && content))
        return { unknown: `The snapshot has masked the files of ${named(to.bundle)}` };
      return { options, files };
    } catch (error) {
      return { unknown: messageOf(error) };
    }
  }

  private async isSame(from: ClusterPlacement, to: ClusterPlacement, options: DeploymentOptions) {
    const [old, now] = [from.bundle.spec, to.bundle.spec];
    if (
      old?.contentsId !== now?.contentsId ||
      old?.helmOpOptions?.helmOpSecretName !== now?.helmOpOptions?.helmOpSecretName
    )
      return false;
    const hasSameFiles =
      old?.resources === now?.resources ||
      isDeepStrictEqual(byName(await this.filesOf(from.bundle)), byName(now?.resources));
    return hasSameFiles && isDeepStrictEqual(await this.optionsOf(from), options);
  }

  /** The live store leaves out a Bundle's files. */
  private async filesOf(bundle: Bundle) {
    const { resources, contentsId, helmOpOptions } = bundle.spec ?? {};
    if (resources || contentsId || helmOpOptions) return resources;
    const whole = await once(this.stored, idOf(bundle), () => this.source.find(BUNDLES, bundle.metadata));
    if (!whole?.spec?.resources) throw new Error(`The files of ${named(bundle)} could not be read`);
    return whole.spec.resources;
  }

  private async storedValues(bundle: Bundle) {
    const hash = bundle.spec?.valuesHash;
    if (!hash) return undefined;
    if (hash !== this.source.fleet().find(BUNDLES, idOf(bundle))?.spec?.valuesHash)
      throw new Error(`The valuesHash of ${named(bundle)} stands for other values than its Secret holds`);
    return once(this.values, idOf(bundle), async () => {
      const unread = `The values Secret of ${named(bundle)} could not be read`;
      const secret = await this.source.find(SECRETS, bundle.metadata).catch((error) => {
        throw new Error(`${unread}: ${messageOf(error)}`);
      });
      if (!secret?.data) throw new Error(unread);
      return new Map(Object.entries(secret.data).map(([key, data]) => [key, valuesIn(data, bundle)]));
    });
  }

  private async optionsOf({ bundle, cluster, targets }: ClusterPlacement): Promise<DeploymentOptions> {
    const { version } = this.source.fleet();
    const options = mergedOptions(bundle, targets, version, await this.storedValues(bundle));
    const { texts, finish } = templatingOf(options, cluster, version);
    try {
      const results = await renderTemplates(texts, templateContext(cluster));
      return finish(
        results.map((result) => {
          if ("failure" in result) throw new Error(result.failure);
          return result.text;
        }),
      );
    } catch (error) {
      throw new Error(
        `The values templates of ${named(bundle)} cannot be evaluated for this cluster: ${messageOf(error)}`,
      );
    }
  }
}
