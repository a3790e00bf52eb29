import { present } from "@/lib/base/collections";
import type { Source } from "@/lib/cluster/source";
import { bundledSchema } from "@/lib/drift/schema/schema";
import type { Fleet } from "@/lib/fleet/fleet";
import { chosenTargets } from "@/lib/fleet/targeting";
import { type Bundle, type BundleDeployment, CLUSTERS } from "@/lib/fleet/types";
import { hooksOf } from "@/lib/helm/hooks";
import { manifestOf } from "@/lib/helm/parsed-manifests";
import type { Hook } from "@/lib/helm/release";
import { idOf, type KubeObject } from "@/lib/kube/object";
import { Masker } from "@/lib/masking/masker";
import type { Found } from "../drift-scan/found";
import type { DesiredVersions } from "../forecast/what-if/desired-versions";
import type { ClusterPlacement } from "../forecast/what-if/moves";
import type { UpgradePlanner } from "../upgrade/planner";
import type { RenderedUpgrade } from "../upgrade/render";
import type { Desired } from "../upgrade/types";
import { type Goal, goalOf } from "./goal";

/** A bundle on one cluster, rendered as Fleet's agent would there. Each function throws a sentence when it cannot. */

export interface Tools {
  source: Source;
  fleet: Fleet;
  planner: UpgradePlanner;
  versions: DesiredVersions;
}

export interface Render extends RenderedUpgrade {
  /** With the hooks. */
  objects: KubeObject[];
}

export interface Site {
  cluster: string;
  deployment: BundleDeployment;
  /** The bundle as it is in git now. */
  desired: Desired;
  before: Render;
  render(desired: Desired): Promise<Render>;
  goalFor(found: Found): Promise<Goal>;
}

export const placementsOf = (fleet: Fleet, bundle: Bundle): ClusterPlacement[] =>
  fleet.all(CLUSTERS).flatMap((cluster) => {
    const targets = chosenTargets(fleet, bundle, cluster);
    return Array.isArray(targets) ? [{ bundle, cluster, targets }] : [];
  });

export async function desiredOn({ versions }: Tools, placement: ClusterPlacement): Promise<Desired> {
  const desired = await versions.after({ to: placement });
  if (!desired || "unknown" in desired) throw new Error(desired?.unknown);
  return desired;
}

const hookObjects = (hooks: Hook[] | null | undefined) => present(hooksOf({ hooks }).map(({ object }) => object));

export const deploymentOn = (fleet: Fleet, { bundle, cluster }: ClusterPlacement) =>
  fleet.deploymentsOn(idOf(cluster)).find(({ metadata }) => metadata.name === bundle.metadata.name);

export async function openSite(tools: Tools, placement: ClusterPlacement): Promise<Site> {
  const { source, fleet, planner } = tools;
  const cluster = idOf(placement.cluster);
  const deployment = deploymentOn(fleet, placement);
  if (!deployment) throw new Error(`The bundle has no deployment on ${cluster}`);
  const desired = await desiredOn(tools, placement);
  const read = () => source.cluster(cluster).read();
  const { reader, render: renderUpgrade } = await planner.renderingsOf({ fleet, deployment, desired, read });
  async function render(version: Desired): Promise<Render> {
    const result = await renderUpgrade(version);
    const { rendered, refusal } = result.upgrade;
    if (refusal) throw new Error(refusal);
    return { ...result, objects: [...rendered.objects, ...hookObjects(rendered.hooks)] };
  }
  const before = await render(desired);
  const { baseline, release } = before.upgrade;
  const deployed = baseline.record
    ? [...manifestOf(baseline.record).objects, ...hookObjects(baseline.record.hooks)]
    : [];
  const goalFor = async ({ finding }: Found) =>
    goalOf(finding, {
      deployed,
      masker: new Masker(before.allSecrets),
      namespace: release.namespace,
      schema: (await reader?.schema(finding.ref)) ?? bundledSchema(finding.ref),
    });
  return { cluster, deployment, desired, before, render, goalFor };
}
