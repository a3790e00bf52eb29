import { LRUCache } from "lru-cache";
import semver from "semver";
import { oncePer } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { bundleIdOf } from "@/lib/fleet/fleet";
import { reportedRelease } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, type DeploymentOptions } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { imageFieldsOf } from "@/lib/helm/images";
import type { Rendered } from "@/lib/helm/rendering";
import { idOf, type KubeObject } from "@/lib/kube/object";
import { isAtOrBelow } from "@/lib/kube/pointer";
import { maskedShapes } from "@/lib/masking/text";
import { digest } from "@/lib/plan/coverage";
import { loadBundle } from "@/lib/render/bundle";
import { LIMITS } from "@/lib/render/limits";
import type { Renderer } from "@/lib/render/renderer";
import type { RenderInput } from "@/lib/render/types";
import { renderApplied } from "../upgrade/applied";
import { partsOfId } from "../upgrade/applied-copies";
import { confirmedObjects } from "../upgrade/applied-list";
import { appliedFiles, appliedOptions, givenIdOf } from "../upgrade/applied-version";
import { Jobs, type Watch } from "./jobs";
import { maskedImages } from "./masked-images";
import { type Chart, packagingOf, type Version } from "./types";

type Packaging = Pick<Version, "state" | "chart">;
type Rendering = Packaging & Pick<Version, "images" | "gap">;

const REMEMBERED_RENDERS = 100_000;
const MAY_DIFFER = { text: "Some images may depend on what the chart finds on the cluster." };

/** Fleet's options, without their values, if it still has those of the applied version. */
function optionsAtHand(deployment: BundleDeployment) {
  const { spec, status } = deployment;
  const applied = partsOfId(status?.appliedDeploymentID).options;
  if (applied === partsOfId(givenIdOf(deployment)).options) return spec?.options ?? {};
  return applied === partsOfId(spec?.stagedDeploymentID).options ? (spec?.stagedOptions ?? {}) : undefined;
}

/** A chart from a repository, at one exact version, needs no files to be named. */
function pinnedChart({ helm: { chart = "", repo = "", version } = {} }: DeploymentOptions) {
  const name = maskedShapes(chart || repo)
    .split("/")
    .at(-1);
  return (repo || chart.startsWith("oci://")) && semver.valid(version) ? packagingOf("", name, version) : undefined;
}

/** The deployment as it will be once the agent has applied what is staged. */
const onceApplied = (deployment: BundleDeployment): BundleDeployment => {
  const { stagedDeploymentID, stagedOptions } = deployment.spec ?? {};
  return {
    ...deployment,
    spec: { ...deployment.spec, deploymentID: stagedDeploymentID, options: stagedOptions },
    status: { appliedDeploymentID: stagedDeploymentID },
  };
};

const listedKey = oncePer((resources: NonNullable<BundleDeployment["status"]>["resources"] & object) =>
  digest(resources.map(({ kind, namespace, name }) => [kind, namespace, name])),
);

/** A deployment ID has a hash of the files and one of the options, so clusters with one ID have one render. */
function inputOf(deployment: BundleDeployment) {
  const { metadata, spec, status } = deployment;
  const { content, options } = partsOfId(status?.appliedDeploymentID);
  const hasOwnCopies = spec?.options?.downstreamResources?.length && spec.options.helm?.valuesFrom?.length;
  const own = hasOwnCopies ? [metadata.namespace, status?.downstreamResourcesGeneration] : [];
  return [bundleIdOf(deployment), content, options, status?.resources && listedKey(status.resources), ...own].join(" ");
}

/** Whether an input can still be found depends on what Fleet has put in its place. */
const successorsOf = ({ spec }: BundleDeployment) => `${spec?.deploymentID} ${spec?.stagedDeploymentID}`;

/** Leaves out the images that came out differently on another cluster that this one could be. */
function certainImages(objects: KubeObject[], { unknownFields, doubts }: Rendered) {
  const unknownIn = new Map(unknownFields.map(({ object, paths }) => [object, paths]));
  const fields = objects.flatMap((object) =>
    imageFieldsOf(object).map(({ path, image }) => ({
      image,
      isCertain: !unknownIn.get(object)?.some((unknown) => isAtOrBelow(path, unknown)),
    })),
  );
  const mayHaveMore =
    unknownFields.some(({ paths }) => paths.some((path) => /[cC]ontainers(\/\d+)?$/.test(path))) ||
    // The agent's list has settled a doubt that is only about which objects there are.
    doubts.some((doubt) => !doubt.startsWith("Which objects"));
  const names = fields.filter(({ isCertain }) => isCertain).map(({ image }) => image);
  return { names, isPartial: mayHaveMore || names.length < fields.length };
}

/** What runs on a cluster that cannot be read, by what Fleet and the gate have for the version that the agent applied. */
export class FleetVersions {
  /** Reading a chart's version is quick, so it waits behind no render. */
  readonly charts = new Jobs<Packaging>();
  readonly renders = new Jobs<Rendering>();
  private readonly rendered = new LRUCache<string, Rendering>({ max: REMEMBERED_RENDERS });

  constructor(
    private readonly source: Source,
    private readonly renderer: Renderer,
  ) {}

  of(deployment: BundleDeployment, cluster: string, watch: Watch): Version {
    const unknown = { from: "fleet", state: "unknown", images: [] } satisfies Version;
    const { appliedDeploymentID, resources } = deployment.status ?? {};
    if (!appliedDeploymentID && !resources?.length && !reportedRelease(deployment))
      return { ...unknown, state: "not-installed" };
    // The agent calls a version applied also when it has given up on it.
    if (!appliedDeploymentID || !reportedRelease(deployment))
      return { ...unknown, gap: { text: "The agent reports no release, so what runs there is not known." } };

    const input = `${workspaceOf(cluster)} ${inputOf(deployment)}`;
    const known = this.rendered.get(input);
    const render = known
      ? { value: known }
      : this.renders.ask(`${input} ${successorsOf(deployment)}`, () => this.render(input, deployment), watch);
    if (render && "value" in render) return { from: "fleet", ...render.value };
    const chart = this.chartOf(deployment, cluster, watch);
    const packaging = chart && "value" in chart ? chart.value : undefined;
    const gap =
      render && chart
        ? { text: render.problem }
        : { text: "Its images are not known until it has been rendered.", isPending: true };
    return { ...unknown, ...packaging, gap };
  }

  /** `isPending` is set while it is being read. */
  wanted(deployment: BundleDeployment, cluster: string, watch: Watch): { chart?: Chart; isPending?: boolean } {
    if (!deployment.spec?.stagedDeploymentID) return {};
    const outcome = this.chartOf(onceApplied(deployment), cluster, watch);
    return outcome ? { chart: "value" in outcome ? outcome.value.chart : undefined } : { isPending: true };
  }

  private chartOf(deployment: BundleDeployment, cluster: string, watch: Watch) {
    const { content, options: optionsHash } = partsOfId(deployment.status?.appliedDeploymentID);
    const atHand = optionsAtHand(deployment);
    const { chart, repo, version } = atHand?.helm ?? {};
    const chosen = atHand ? [chart, repo, version] : [optionsHash];
    const load = async () => {
      const options = atHand ?? (await appliedOptions(this.source, deployment));
      return pinnedChart(options) ?? this.readChart(deployment, options);
    };
    return this.charts.ask([workspaceOf(cluster), bundleIdOf(deployment), content, ...chosen].join(" "), load, watch);
  }

  private async readChart(deployment: BundleDeployment, options: DeploymentOptions) {
    const files = await appliedFiles(this.source, deployment, options);
    const input = { bundle: deployment.metadata.name, files, options } as RenderInput;
    const { name, version } = (await loadBundle(input, LIMITS)).chart.record.metadata;
    return packagingOf(deployment.metadata.name, name, version);
  }

  private async render(input: string, asked: BundleDeployment): Promise<Rendering | undefined> {
    const known = this.rendered.get(input);
    if (known) return known;
    const fleet = this.source.fleet();
    const deployment = fleet.find(BUNDLE_DEPLOYMENTS, idOf(asked));
    if (!deployment || inputOf(deployment) !== inputOf(asked)) return undefined;
    const { record, rendered, releaseSecrets } = await renderApplied(this.source, this.renderer, fleet, deployment);
    const { names, isPartial } = certainImages(
      confirmedObjects(rendered, deployment, record.namespace ?? ""),
      rendered,
    );
    const rendering = {
      ...packagingOf(deployment.metadata.name, record.chart.metadata.name, record.chart.metadata.version),
      images: maskedImages(names, releaseSecrets),
      gap: isPartial ? MAY_DIFFER : undefined,
    };
    this.rendered.set(input, rendering);
    return rendering;
  }
}
