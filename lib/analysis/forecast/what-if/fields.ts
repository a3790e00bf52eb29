import { someOf } from "@/lib/base/collections";
import { CRITERIA } from "@/lib/fleet/options";
import { isRecord } from "@/lib/kube/documents";
import type { KubeObject } from "@/lib/kube/object";
import { childOf } from "@/lib/kube/pointer";
import { named } from "./input";

const words = (text: string) => text.trim().split(/\s+/);

const OF_A_BUNDLE = words(`
  allowedTargetNamespaceSelector contentsId correctDrift createNamespace defaultNamespace deleteCRDResources
  deleteNamespace dependsOn diff downstreamResources forceSyncGeneration helm helmOpOptions ignore keepResources
  kustomize namespace namespaceAnnotations namespaceLabels overwrites paused resources rolloutStrategy serviceAccount
  targetCustomizationMode targetRestrictions targets valuesHash yaml`);

const OF_SPEC: Record<string, string[]> = {
  Bundle: OF_A_BUNDLE,
  HelmOp: [...OF_A_BUNDLE, ...words("helmSecretName insecureSkipTLSVerify labels pollingInterval")],
  GitRepo: words(`
    branch bundles caBundle clientSecretName correctDrift deleteNamespace disablePolling forceSyncGeneration
    helmRepoURLRegex helmSecretName helmSecretNameForPaths imageScanCommit imageScanInterval insecureSkipTLSVerify
    keepResources ociRegistrySecret paths paused pollingInterval repo revision serviceAccount targetNamespace targets
    webhookSecret`),
  Cluster: words(`
    agentAffinity agentEnvVars agentNamespace agentPullSecrets agentResources agentSchedulingCustomization
    agentTolerations clientID hostNetwork kubeConfigSecret kubeConfigSecretNamespace paused privateRepoURL
    redeployAgentGeneration templateValues`),
  ClusterGroup: ["selector"],
  Namespace: ["finalizers"],
};

const OF_METADATA = words(`
  annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers generateName generation labels
  managedFields name namespace ownerReferences resourceVersion selfLink uid`);

const AT_THE_TOP = words("apiVersion kind metadata spec status");
const OF_A_MAPPING = words("bundleSelector namespaceSelector");

const OF_A_TARGET = [...CRITERIA, "name", "doNotDeploy", ...OF_A_BUNDLE];

const keysOf = (value: unknown) => (isRecord(value) ? Object.keys(value) : []);

const targetsOf = (object: { spec?: unknown } | undefined): unknown[] =>
  [childOf(object?.spec, "targets") ?? []].flat();

/**
 * A misspelt or misindented field changes nothing, which must not pass for a harmless change. It is not refused, since a
 * newer Fleet may have it.
 */
export function strayFields(given: KubeObject & { spec?: unknown }, live?: KubeObject & { spec?: unknown }) {
  const stray = (prefix: string, value: unknown, known: string[]) =>
    keysOf(value).flatMap((key) => (known.includes(key) ? [] : prefix + key));
  const fields = [
    ...stray("", given, [...AT_THE_TOP, ...(OF_SPEC[given.kind] ? [] : OF_A_MAPPING)]),
    ...stray("metadata.", given.metadata, OF_METADATA),
    ...stray("spec.", given.spec, [...(OF_SPEC[given.kind] ?? []), ...keysOf(live?.spec)]),
    ...targetsOf(given).flatMap((target, at) =>
      stray(`spec.targets[${at}].`, target, [...OF_A_TARGET, ...targetsOf(live).flatMap(keysOf)]),
    ),
  ];
  return fields.length
    ? `${named(given)} has ${someOf(fields)}, which Holdfast does not know. Check the spelling and the indentation.`
    : undefined;
}
