import { isDeepStrictEqual } from "node:util";
import type { Desired } from "@/lib/analysis/upgrade/types";
import { messageOf } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { templateContext, templatingOf } from "@/lib/fleet/options-templating";
import type { DeploymentOptions } from "@/lib/fleet/types";
import { MASKS } from "@/lib/masking/mask";
import { renderTemplates } from "@/lib/render/values-template";
import { BundleContents } from "./bundle-contents";
import { named } from "./input";
import type { ClusterMove, ClusterPlacement } from "./moves";

/** Works out what Fleet would stage. */
export class DesiredVersions {
  private readonly contents: BundleContents;

  constructor(private readonly source: Source) {
    this.contents = new BundleContents(source);
  }

  /** Nothing when Fleet would stage what it does now. */
  async after({ from, to }: ClusterMove): Promise<Desired | { unknown: string } | undefined> {
    try {
      const options = await this.optionsOf(to);
      if (from && (await this.isSame(from, to, options).catch(() => false))) return undefined;
      const files = await this.contents.files(to.bundle);
      if (files?.some(({ content }) => content?.replace(MASKS, "") === "" && content))
        return { unknown: `The snapshot has masked the files of ${named(to.bundle)}` };
      return { options, files };
    } catch (error) {
      return { unknown: messageOf(error) };
    }
  }

  private async isSame(from: ClusterPlacement, to: ClusterPlacement, options: DeploymentOptions) {
    const [old, now] = [from.bundle.spec, to.bundle.spec];
    const chartAccess = (spec: typeof old) => spec?.helmOpOptions && [spec.helmOpOptions.helmOpSecretName];
    if (!isDeepStrictEqual(chartAccess(old), chartAccess(now))) return false;
    const hasSameFiles =
      (old?.resources === now?.resources && old?.contentsId === now?.contentsId) ||
      (await this.contents.filesDigest(from)) === (await this.contents.filesDigest(to));
    return hasSameFiles && isDeepStrictEqual(await this.optionsOf(from), options);
  }

  private async optionsOf(placement: ClusterPlacement): Promise<DeploymentOptions> {
    const { bundle, cluster } = placement;
    const { version } = this.source.fleet();
    const options = await this.contents.options(placement);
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
