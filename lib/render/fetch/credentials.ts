import type { Source } from "@/lib/cluster/source";
import { BUNDLE_DEPLOYMENTS, BUNDLES, type BundleDeployment, type DeploymentOptions, LABEL } from "@/lib/fleet/types";
import { SECRETS } from "@/lib/kube/resources";
import { MASKS } from "@/lib/masking/mask";
import type { RegistryLogin } from "./http";
import { FetchError } from "./limits";

type Find = Source["find"];
type Helm = DeploymentOptions["helm"];

const decoded = (base64: string | undefined) => base64 && Buffer.from(base64, "base64").toString();
const isTrue = (text: string | undefined) => /^(1|t|T|true|True|TRUE)$/.test(text ?? "");

export function requireUnmasked(...texts: (string | undefined)[]) {
  if (texts.some((text) => text?.match(MASKS)))
    throw new FetchError("the snapshot does not hold it, and the credentials for it are masked");
}

/** Fleet copies the Secret beside a deployment only after it has written that deployment. */
async function secretFor(find: Find, { metadata }: BundleDeployment, name: string) {
  for (const namespace of [metadata.namespace, metadata.labels?.[LABEL.bundleNamespace]]) {
    const secret = namespace && (await find(SECRETS, { namespace, name }));
    if (!secret) continue;
    const entries = Object.entries(secret.data ?? {}).map(([key, value]) => [key, decoded(value)] as const);
    requireUnmasked(...entries.map(([, value]) => value));
    return Object.fromEntries(entries);
  }
  throw new FetchError(`the Secret ${name}, which gives access to it, was not found`);
}

function serverOf(helm: Helm) {
  const location = helm?.repo || helm?.chart || "";
  const url = URL.canParse(location) ? new URL(location) : undefined;
  return url && `${url.protocol}//${url.host}`;
}

/** Anyone may try out a change. Naming a Secret and a server of one's own in it must not send the one to the other. */
async function isFleetsServer(find: Find, deployment: BundleDeployment, name: string, helm: Helm) {
  const isAmong = (options: (DeploymentOptions | undefined)[]) =>
    options.some((each) => serverOf(each?.helm) === serverOf(helm));
  const { namespace, labels = {} } = deployment.metadata;
  const { spec } = (await find(BUNDLE_DEPLOYMENTS, { namespace, name: deployment.metadata.name })) ?? {};
  if (spec?.helmChartOptions?.helmOpSecretName === name && isAmong([spec.options, spec.stagedOptions])) return true;
  const address = { namespace: labels[LABEL.bundleNamespace], name: labels[LABEL.bundleName] ?? "" };
  const bundle = address.namespace && address.name ? (await find(BUNDLES, address))?.spec : undefined;
  return bundle?.helmOpOptions?.helmOpSecretName === name && isAmong([bundle, ...(bundle.targets ?? [])]);
}

/** For a HelmOp's chart. The agent ignores the Secret's own `insecureSkipVerify`. */
export async function chartAccess(find: Find, deployment: BundleDeployment, helm: Helm): Promise<RegistryLogin> {
  const {
    helmOpSecretName: name,
    helmOpInsecureSkipTLSVerify,
    helmOpCABundle,
  } = deployment.spec?.helmChartOptions ?? {};
  const { username, password, cacerts, basicHTTP } = name ? await secretFor(find, deployment, name) : NO_SECRET;
  if ((username === undefined) !== (password === undefined))
    throw new FetchError(`the Secret ${name} needs both a username and a password, or neither`);
  const logsIn = name && username && password && (await isFleetsServer(find, deployment, name, helm));
  return {
    ...(logsIn && { username, password }),
    authorities: cacerts || decoded(helmOpCABundle),
    insecure: helmOpInsecureSkipTLSVerify,
    plainHttp: isTrue(basicHTTP),
  };
}
const NO_SECRET: Record<string, string | undefined> = {};

/** For a bundle in a registry. Agents have an account of their own where the Secret names one. */
export async function storageAccess(find: Find, deployment: BundleDeployment, id: string) {
  const secret = await secretFor(find, deployment, id);
  if (!secret.reference) throw new FetchError(`the Secret ${id} names no registry`);
  const access: RegistryLogin = {
    username: secret.agentUsername || secret.username,
    password: secret.agentPassword || secret.password,
    authorities: secret.cacerts,
    insecure: isTrue(secret.insecureSkipTLS ?? secret.insecure),
    plainHttp: isTrue(secret.basicHTTP),
  };
  return { reference: secret.reference, access };
}
