import { stringify } from "yaml";
import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { defaultReleaseName } from "@/lib/fleet/release-name";
import { bundle, cluster, controller, deployment, object, release, workload } from "../pending/world.fixture";
import { versionReport } from "./version-report";

const running = (id, image) => workload("Deployment", id, { containers: [{ name: "main", image }] });
export const rancher = (version) => running("cattle-system/rancher", `rancher/rancher:${version}`);
export const agent = (version) => running("cattle-fleet-system/fleet-agent", `rancher/fleet-agent:${version}`);

export const fleetYaml = (settings = {}, name = "fleet.yaml") => ({ name, content: stringify(settings) });

/**
 * A bundle that runs one Deployment on prod-1. `files: null` leaves its files out, as `holdfast snapshot` does, and
 * `record` goes to its release.
 */
export function app(name, { files = [fleetYaml()], releaseName, installedAs, record, deployed, ...spec } = {}) {
  const installed = releaseName ?? installedAs ?? defaultReleaseName(name);
  const server = workload("Deployment", `shop/${installed}`);
  const status = { release: `shop/${installed}:1` };
  return {
    management: [
      bundle(name, { resources: files ?? undefined, ...spec }),
      deployment(name, { options: { helm: { releaseName } }, objects: [server], status, ...deployed }),
    ],
    objects: [release(`shop/${installed}`, [server], { bundle: name, ...record }), server],
  };
}

export const KEPT = { marks: { "keep-resources": "true" } };

/** `unread` leaves prod-1 out of the snapshot. */
export function sourceOn(version, { apps = [], management = [], objects = [], on = cluster("prod-1"), unread } = {}) {
  const inventory = (all) => ({ objects: all, gaps: [], exhaustive: true });
  const downstream = [object("Namespace", "shop"), ...objects, ...apps.flatMap((one) => one.objects)];
  return snapshotSource({
    management: inventory([controller(version), on, ...management, ...apps.flatMap((one) => one.management)]),
    clusters: new Map(unread ? [] : [["fleet-default/prod-1", inventory(downstream)]]),
  });
}

export const reportOn = (from, to, world) => versionReport(sourceOn(from, world), { product: "fleet", version: to });

/** Each plan that is not routine, as "will HAZARD BUNDLE" or "may HAZARD BUNDLE". */
export const threatsIn = ({ findings }) =>
  findings.flatMap(({ id, certainty, plans }) =>
    plans
      .filter(({ risk }) => risk !== "routine")
      .map((plan) => `${certainty} ${id.replace(/-may$/, "")} ${plan.bundle}`.trim()),
  );
