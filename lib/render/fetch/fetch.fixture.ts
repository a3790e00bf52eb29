import { onTestFinished } from "vitest";
import { object } from "@/lib/analysis/pending/world.fixture";
import { startRegistry } from "@/sandbox/registry";
import { fetchFiles } from "./index";

export const LOGIN = { username: "robot", password: "LEAK-password" };
export const PRIVATE = { login: "robot:LEAK-password" };

/** A port can come round again, and with it what was cached for an earlier test. */
const usedHosts = new Set();

export async function registryWith(versions, options) {
  const registry = await startRegistry(options);
  onTestFinished(registry.stop);
  if (usedHosts.has(registry.host)) return registryWith(versions, options);
  usedHosts.add(registry.host);
  for (const version of versions) registry.shelves.publish("app", version);
  return {
    ...registry,
    inIndex: (version) => ({ repo: `${registry.origin}/charts`, chart: "app", version }),
    inOci: (version) => ({ repo: `oci://${registry.host}/charts/app`, version }),
    atUrl: (version) => ({ chart: `${registry.origin}/charts/app-${version}.tgz` }),
    hits: (pattern) => registry.requests.filter(({ path }) => pattern.test(path)).length,
  };
}

export const secret = (id, data) =>
  object("Secret", id, {
    data: Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value).toString("base64")])),
  });

export const deployment = (spec, cluster = "prod") =>
  object("BundleDeployment", `cluster-${cluster}/app`, {
    metadata: { labels: { "fleet.cattle.io/bundle-name": "app", "fleet.cattle.io/bundle-namespace": "fleet-default" } },
    spec,
  });

export const among = (objects) => async (type, address) =>
  objects.find(
    ({ kind, metadata }) =>
      kind === type.kind && metadata.name === address.name && metadata.namespace === address.namespace,
  );

/** Fetches a staged chart, with `data` in the Secret beside its deployment. */
export function fetchChart(helm, data = {}, { cluster = "prod", ...access } = {}) {
  const helmChartOptions = { helmOpSecretName: "access", ...access };
  const staged = deployment({ helmChartOptions, stagedOptions: { helm } }, cluster);
  const plain = { basicHTTP: "true", ...data };
  const find = among([staged, secret(`cluster-${cluster}/access`, plain)]);
  return fetchFiles(find, staged, { options: { helm }, contentId: "" });
}

/** The version that was fetched, or the failure. */
export const outcomeOf = ({ files, failure }) =>
  failure ?? files.find(({ name }) => name.endsWith("/Chart.yaml")).content.match(/version: (.*)/)[1];
