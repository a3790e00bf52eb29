import { snapshotSource } from "@/lib/cluster/snapshot-source";
import { HASH_LABEL } from "@/lib/fleet/types";
import { Drift } from "@/lib/server/dashboard/drift";
import { cluster, deployment, object, release } from "../pending/world.fixture";
import { DriftScan } from "./drift-scan";
import { driftReportOf } from "./report";

/** As Fleet deploys it for the bundle `shop`. */
export const labelled = (original, hash = "shop-hash") => ({
  ...original,
  metadata: { ...original.metadata, labels: { ...original.metadata.labels, [HASH_LABEL]: hash } },
});

export const settings = (name, data = { mode: "a" }, metadata = {}) =>
  labelled(object("ConfigMap", `shop/${name}`, { data, metadata }));

export const base64 = (text) => Buffer.from(text).toString("base64");
export const login = (password) =>
  labelled(object("Secret", "shop/login", { data: { user: base64("app"), password: base64(password) } }));

export const writtenBy = (manager, fieldsV1, time = "2030-01-02T00:00:00Z") => ({
  managedFields: [{ manager, operation: "Update", time, fieldsV1 }],
});

export const reportOn = ({ apiVersion, kind, metadata: { namespace, name } }, { patch, ...claim } = {}) => ({
  apiVersion,
  kind,
  namespace,
  name,
  ...claim,
  patch: patch && JSON.stringify(patch),
});

export const ran = { last_run: { phase: "Succeeded", completed_at: "2030-01-01T00:00:00Z" } };

/**
 * A fleet with the one bundle `shop`. Each entry of `clusters` has the `desired` objects or whole `records`, the `live`
 * objects unless it is unreachable, Fleet's `reports`, and more for the deployment.
 */
export function fleetWith(clusters, more = []) {
  const entries = Object.entries(clusters);
  const management = entries.flatMap(([name, { desired = [], reports, lastSeen, status, ...rest }]) => [
    { ...cluster(name), status: { namespace: `cluster-${name}`, agent: { lastSeen } } },
    deployment("shop", {
      on: name,
      objects: desired,
      ...rest,
      status: { ready: true, modifiedStatus: reports, ...status },
    }),
  ]);
  const inventories = entries
    .filter(([, { live }]) => live)
    .map(([name, { desired = [], record, records = [release("shop/shop", desired, record)], live, inventory }]) => [
      `fleet-default/${name}`,
      { objects: [...records, ...live], gaps: [], exhaustive: true, ...inventory },
    ]);
  return snapshotSource({
    management: { objects: [...management, ...more], gaps: [], exhaustive: false },
    clusters: new Map(inventories),
  });
}

export async function reportIn(source) {
  const driftScan = new DriftScan(source);
  await driftScan.settled();
  return driftReportOf(driftScan, source.fleet());
}

export const reportOf = (one, more) => reportIn(fleetWith({ "prod-1": one }, more));

/** By name, from all of a report's lists. */
export const statesOf = ({ resources, additions, falseAlarms }) =>
  Object.fromEntries([...resources, ...additions, ...falseAlarms].map(({ name, state }) => [name, state]));

export async function pagesOf(source) {
  const driftScan = new DriftScan(source);
  driftScan.watch(() => {});
  const drift = new Drift(source, driftScan);
  await driftScan.settled();
  driftScan.stop();
  return {
    list: (query = {}) => drift.list(new URLSearchParams(query)),
    detail: ({ id }, query = {}) => drift.detail(id, new URLSearchParams(query)),
  };
}
