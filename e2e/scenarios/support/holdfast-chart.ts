import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { ensureNamespace, parseObjects } from "@/sandbox/kubernetes/objects";

export const CHART = join(import.meta.dirname, "../../../chart");
export const PUBLIC_URL = "https://holdfast.example.com";
const REQUIRED = {
  publicUrl: PUBLIC_URL,
  image: { repository: "registry.example.com/holdfast" },
  signIn: { token: true },
};

export const valueFlags = (values = {}) =>
  Object.entries({ ...REQUIRED, ...values }).map(([name, value]) => `--set-json=${name}=${JSON.stringify(value)}`);

/** Creates the chart's accounts and roles, and nothing that runs. */
export async function grantAsChart(cluster, namespace, values) {
  const [rendered] = await Promise.all([
    cluster.helm(["template", "holdfast", CHART, `--namespace=${namespace}`, ...valueFlags(values)]),
    ensureNamespace(cluster.client, namespace),
  ]);
  const granted = parseObjects(rendered).filter(({ kind }) => /^ServiceAccount$|Role/.test(kind));
  const apply = (object) => cluster.client.apply({ ...object, plural: `${object.kind.toLowerCase()}s` }, object);
  await Promise.all(granted.map(apply));
  return { granted, apply };
}

/** A copy of a kubeconfig in which this context is current, and acts as the service account. */
export function kubeconfigAs(text, context, { namespace, name }, file) {
  const config = parse(text);
  config.users.push({ name, user: { ...config.users[0].user, as: `system:serviceaccount:${namespace}:${name}` } });
  config.contexts.find((one) => one.name === context).context.user = name;
  writeFileSync(file, JSON.stringify({ ...config, "current-context": context }));
  return file;
}
