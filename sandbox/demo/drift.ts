import { join } from "node:path";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { until } from "../system/wait";
import type { Sandbox } from "../types";
import { DEMO_DIR } from "./repos";

/** Installs a chart as Rancher's Apps page does: with Helm, outside Fleet, and with the cluster's identity among its values. */
export function installRancherApp(sandbox: Sandbox) {
  const install = (cluster: string, id: string) =>
    sandbox
      .cluster(cluster)
      .helm([
        ...["install", "rancher-logging", join(DEMO_DIR, "charts", "rancher-logging")],
        ...["--namespace=cattle-logging-system", "--create-namespace", "--disable-openapi-validation"],
        `--set=global.cattle.clusterId=${id},global.cattle.clusterName=${cluster},retentionDays=14`,
      ]);
  return Promise.all([install("prod-1", "c-m-4x7k2p9q"), install("prod-2", "c-m-8d3n6w1z")]);
}

const patch = (fields: object) => `--patch=${JSON.stringify(fields)}`;

const HOTFIX = "-n checkout set image deployment/checkout checkout=example/checkout:2.4.1-hotfix";

/** For each cluster, the `kubectl` commands that were run behind Fleet's back. */
const EDITS = {
  "prod-1": [
    HOTFIX,
    `-n checkout patch secret checkout-payments ${patch({ stringData: { apiKey: "demo-key-rotated-by-hand" } })}`,
    `-n checkout patch serviceaccount checkout-migrator ${patch({ automountServiceAccountToken: true })}`,
    "-n search autoscale deployment search --min=2 --max=8",
    // No metrics exist here, so this plays the autoscaler's own write.
    `-n search patch deployment search --subresource=scale --field-manager=kube-controller-manager ${patch({ spec: { replicas: 5 } })}`,
  ],
  "prod-2": [HOTFIX, "-n checkout delete service checkout", "-n search set env deployment/search DEBUG=true"],
  "edge-1": [`-n telemetry patch configmap forwarder ${patch({ data: { flushSeconds: "5" } })}`],
};

const REPORTS = [
  { cluster: "prod-1", bundle: "services-checkout", count: 2 },
  { cluster: "prod-1", bundle: "services-search", count: 1 },
  { cluster: "prod-2", bundle: "services-checkout", count: 2 },
  { cluster: "edge-1", bundle: "telemetry-forwarder", count: 1 },
];

/** Resolves once Fleet has reported those of the edits that it can see. */
export async function makeDrift({ cluster: on, management }: Sandbox) {
  await Promise.all(
    Object.entries(EDITS).map(async ([cluster, commands]) => {
      for (const command of commands) await on(cluster).kubectl(command.split(" "));
    }),
  );
  for (const { cluster, bundle, count } of REPORTS)
    await until(`Fleet to report ${bundle} on ${cluster} as modified`, async () => {
      const { status } = await management.client.get(BUNDLE_DEPLOYMENTS, {
        namespace: on(cluster).namespace,
        name: bundle,
      });
      return status?.modifiedStatus?.length === count;
    });
}
