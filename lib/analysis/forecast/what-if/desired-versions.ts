import { isDeepStrictEqual } from "node:util";
import type { Desired } from "@/lib/analysis/upgrade/types";
import { messageOf } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { type Templating, templateContext, templatingOf } from "@/lib/fleet/options-templating";
import { BUNDLES, CLUSTERS, type Cluster } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import { MASKS } from "@/lib/masking/mask";
import { StandIns } from "@/lib/masking/stand-ins";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { renderTemplates } from "@/lib/render/values-template";
import { savedDigestsOf } from "../../snapshot/digests";
import { readSnapshotKey } from "../../snapshot/key";
import { BundleContents } from "./bundle-contents";
import { named } from "./input";
import type { ClusterMove, ClusterPlacement } from "./moves";
import { untrustedContext } from "./untrusted-context";

const NO_DOWNLOAD = "A review downloads no chart, so only the gate can plan this HelmOp, after the merge";
const OTHER_VALUES =
  "The pull request changes the templateValues or annotations of the Cluster, so only the gate can plan this, after the merge";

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
  /** Set once it has met a Bundle of a snapshot whose digests it cannot check. */
  lacksSnapshotKey = false;
  private readonly contents: BundleContents;
  private snapshotKey?: string;

  constructor(
    private readonly source: Source,
    private readonly isUntrusted = false,
  ) {
    this.contents = new BundleContents(source);
  }

  /** Nothing when Fleet would stage what it does now. */
  async after({ from, to }: ClusterMove): Promise<Desired | { unknown: string } | undefined> {
    try {
      if (this.altersSecretsOf(to.cluster)) return { unknown: OTHER_VALUES };
      if (from && (await this.isSame(from, to).catch(() => false))) return undefined;
      if (this.isUntrusted && to.bundle.spec?.helmOpOptions) return { unknown: NO_DOWNLOAD };
      if (this.altersValuesOf(to.cluster)) return { unknown: OTHER_VALUES };
      const templated = await this.templated(to);
      const files = await this.contents.files(to.bundle);
      if (files?.some(({ content }) => content?.replace(MASKS, "") === "" && content))
        return { unknown: `The snapshot has masked the files of ${named(to.bundle)}` };
      return { ...templated, files };
    } catch (error) {
      return { unknown: messageOf(error) };
    }
  }

  /** Whether a Bundle from outside a snapshot is compared with what that has saved. */
  meetsMasks({ bundle, cluster }: ClusterPlacement) {
    const { source } = this;
    const isSnapshot = [MANAGEMENT, idOf(cluster)].some((id) => source.cluster(id).route === "snapshot");
    return isSnapshot && bundle.spec?.resources !== source.fleet().find(BUNDLES, idOf(bundle))?.spec?.resources;
  }

  /** A pull request that ships a Cluster must not decide which of its values are withheld and masked. */
  private altersSecretsOf(cluster: Cluster) {
    const live = this.isUntrusted && this.source.fleet().find(CLUSTERS, idOf(cluster));
    const secretsOf = (it: Cluster) => untrustedContext(it, new StandIns()).secrets.sort();
    return Boolean(live && live !== cluster && !isDeepStrictEqual(secretsOf(live), secretsOf(cluster)));
  }

  /** Many charts run their values as templates, so such text could spell out the secret values of another's bundle. */
  private altersValuesOf(cluster: Cluster) {
    const live = this.isUntrusted && this.source.fleet().find(CLUSTERS, idOf(cluster));
    const textOf = (it: Cluster) => [templateContext(it).ClusterValues, templateContext(it).ClusterAnnotations];
    return Boolean(live && !isDeepStrictEqual(textOf(live), textOf(cluster)));
  }

  /** A snapshot has masked and rewritten the Bundle, so only its digests can tell. */
  private async isAsSaved(from: ClusterPlacement, to: ClusterPlacement) {
    const saved = this.meetsMasks(to) && savedDigestsOf(from.bundle);
    if (!saved || !isDeepStrictEqual(templateContext(from.cluster), templateContext(to.cluster))) return false;
    this.snapshotKey ??= readSnapshotKey() ?? "";
    if (saved.areFor(this.snapshotKey)) return saved.has(this.snapshotKey, this.contents, to);
    this.lacksSnapshotKey = true;
    return false;
  }

  private async isSame(from: ClusterPlacement, to: ClusterPlacement) {
    const { contents } = this;
    const [old, now] = [from.bundle.spec, to.bundle.spec];
    const chartAccess = (spec: typeof old) => spec?.helmOpOptions && [spec.helmOpOptions.helmOpSecretName];
    if (!isDeepStrictEqual(chartAccess(old), chartAccess(now))) return false;
    if (await this.isAsSaved(from, to)) return true;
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
