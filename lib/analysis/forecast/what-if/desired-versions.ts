import { isDeepStrictEqual } from "node:util";
import type { Desired } from "@/lib/analysis/upgrade/types";
import { messageOf } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { type Templating, templateContext, templatingOf } from "@/lib/fleet/options-templating";
import { MASKS } from "@/lib/masking/mask";
import { StandIns } from "@/lib/masking/stand-ins";
import { renderTemplates } from "@/lib/render/values-template";
import { BundleContents } from "./bundle-contents";
import { named } from "./input";
import type { ClusterMove, ClusterPlacement } from "./moves";
import { untrustedContext } from "./untrusted-context";

async function evaluated({ bundle }: ClusterPlacement, { texts, finish }: Templating, context: object) {
  try {
    const results = await renderTemplates(texts, context);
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

/** Works out what Fleet would stage. */
export class DesiredVersions {
  private readonly contents: BundleContents;

  constructor(
    private readonly source: Source,
    private readonly isUntrusted = false,
  ) {
    this.contents = new BundleContents(source);
  }

  /** Nothing when Fleet would stage what it does now. */
  async after({ from, to }: ClusterMove): Promise<Desired | { unknown: string } | undefined> {
    try {
      if (from && (await this.isSame(from, to).catch(() => false))) return undefined;
      const templated = await this.templated(to);
      const files = await this.contents.files(to.bundle);
      if (files?.some(({ content }) => content?.replace(MASKS, "") === "" && content))
        return { unknown: `The snapshot has masked the files of ${named(to.bundle)}` };
      return { ...templated, files };
    } catch (error) {
      return { unknown: messageOf(error) };
    }
  }

  private async isSame(from: ClusterPlacement, to: ClusterPlacement) {
    const { contents } = this;
    const [old, now] = [from.bundle.spec, to.bundle.spec];
    const chartAccess = (spec: typeof old) => spec?.helmOpOptions && [spec.helmOpOptions.helmOpSecretName];
    if (!isDeepStrictEqual(chartAccess(old), chartAccess(now))) return false;
    const hasSameFiles =
      (old?.resources === now?.resources && old?.contentsId === now?.contentsId) ||
      (await contents.filesDigests(from)).exact === (await contents.filesDigests(to)).exact;
    if (!hasSameFiles) return false;
    if (from.cluster === to.cluster && isDeepStrictEqual(await contents.options(from), await contents.options(to)))
      return true;
    const [before, after] = [await this.templated(from), await this.templated(to)];
    // Other templates may agree on stand-ins, and not on the real values.
    const isCertain = !before.untrusted?.otherValues && !after.untrusted?.otherValues;
    return isCertain && isDeepStrictEqual(before.options, after.options);
  }

  private async templated(placement: ClusterPlacement): Promise<Omit<Desired, "files">> {
    const { cluster } = placement;
    const templating = templatingOf(await this.contents.options(placement), cluster, this.source.fleet().version);
    if (!this.isUntrusted) return { options: await evaluated(placement, templating, templateContext(cluster)) };
    const standIns = new StandIns();
    const context = untrustedContext(cluster, standIns);
    const [options, other] = await Promise.all([
      evaluated(placement, templating, context.with("first")),
      context.isMissedBy(templating.texts) ? evaluated(placement, templating, context.with("second")) : undefined,
    ]);
    const otherValues = other && (other.helm?.values ?? {});
    return { options, untrusted: { standIns, otherValues, clusterSecrets: context.secrets } };
  }
}
