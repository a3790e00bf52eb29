import { someOf } from "@/lib/base/collections";
import { type BundleDeployment, FLEET_LISTS, type ListedResource } from "@/lib/fleet/types";
import type { Rendered } from "@/lib/helm/rendering";
import { addressText, groupOf, type KubeObject } from "@/lib/kube/object";

/** Checks a render against the agent's `status.resources`, which are the objects of its manifest that exist. */

const keyOf = ({ apiVersion = "", kind, namespace = "", name }: ListedResource) =>
  JSON.stringify([groupOf(apiVersion), kind, namespace, name]);

/** Only the agent knows whether a kind has namespaces. */
const keysOf = ({ apiVersion, kind, metadata: { namespace, name } }: KubeObject, releaseNamespace: string) =>
  [namespace || releaseNamespace, ""].map((candidate) => keyOf({ apiVersion, kind, namespace: candidate, name }));

const named = (entries: ListedResource[]) =>
  someOf(entries.map(({ kind, namespace, name = "" }) => `${kind} ${addressText({ namespace, name })}`));

/** The agent does not report an object as missing if an `ignore` patch names it, perhaps by a pattern. */
const mayBeIgnored = ({ spec }: BundleDeployment, { kind }: KubeObject) =>
  spec?.options?.diff?.comparePatches?.some(
    (patch) => patch.kind === kind && patch.operations?.some(({ op }) => op === "ignore"),
  );

/** The objects of the release's manifest. Throws a sentence when the render cannot be what the agent applied. */
export function confirmedObjects(
  { objects, uncertain, hooks }: Rendered,
  deployment: BundleDeployment,
  releaseNamespace: string,
): KubeObject[] {
  const { resources = [], modifiedStatus = [] } = deployment.status ?? {};
  const reported = [...resources, ...modifiedStatus.filter(({ missing }) => missing)];
  const reportedKeys = new Set(reported.map(keyOf));
  const isReported = (object: KubeObject) => keysOf(object, releaseNamespace).some((key) => reportedKeys.has(key));
  const confirmed = [...objects, ...uncertain.map(({ object }) => object).filter(isReported)];

  const renderedKeys = new Set(confirmed.flatMap((object) => keysOf(object, releaseNamespace)));
  const isHook = ({ kind, name }: ListedResource) => hooks.some((hook) => hook.kind === kind && hook.name === name);
  const unrendered = reported.filter((entry) => !renderedKeys.has(keyOf(entry)) && !isHook(entry));
  if (unrendered.length)
    throw new Error(`The agent reports ${named(unrendered)}, which the deployed version does not render here`);

  // `incompleteState` would say that this list was cut, but it is never reset, and older agents lack it.
  const mayMissMore = modifiedStatus.length >= FLEET_LISTS;
  const unreported = objects.filter((object) => !isReported(object) && !mayBeIgnored(deployment, object));
  if (unreported.length && !mayMissMore) {
    const entries = unreported.map(({ kind, metadata }) => ({ kind, ...metadata }));
    throw new Error(`The deployed version renders ${named(entries)} here, which the agent does not report`);
  }
  return confirmed;
}
