import type { KubeClient } from "@/lib/kube/client";
import { isA, type KubeObject } from "@/lib/kube/object";
import { CONFIG_MAPS, CRDS, type PodSpec } from "@/lib/kube/resources";
import { installCrds } from "../kubernetes/crds";
import { parseObjects, remove } from "../kubernetes/objects";
import { installLonghorn, uninstallLonghorn } from "./longhorn";

export interface Pod extends KubeObject {
  spec: PodSpec & { nodeName?: string; restartPolicy?: string };
  status?: { phase?: string };
}

const commandsOf = ({ spec }: Pick<Pod, "spec">) =>
  [...(spec.initContainers ?? []), ...(spec.containers ?? [])].map(({ command = [], args = [] }) =>
    [...command, ...args].join(" "),
  );

const FAILS = /^(\S*\/)?false$/;

/** A pod whose command is `false` never gets Ready. */
export const crashes = (pod: Pick<Pod, "spec">) => commandsOf(pod).some((command) => FAILS.test(command));

/** What a long-running pod does to its cluster as it starts. */
export async function startServicePod(client: KubeClient, pod: Pod) {
  if (commandsOf(pod).some((command) => /longhorn-manager\b.*\bdaemon\b/.test(command)))
    await installLonghorn(client, pod.metadata.namespace);
}

/** What a pod that runs to its end does to its cluster. Throws where the pod would fail. */
export async function runJobPod(client: KubeClient, pod: Pod, signal: AbortSignal) {
  for (const command of commandsOf(pod)) {
    if (FAILS.test(command)) throw new Error("its command is false");
    if (/longhorn-manager\b.*\buninstall\b/.test(command)) await uninstallLonghorn(client, pod.metadata.namespace);
    if (/kubectl\b.*\b(apply|create)\b.* -\w*f\b/s.test(command))
      await installCrds(client, await mountedCrds(client, pod), signal);
    if (/kubectl\b.*\bdelete\b.* -\w*f\b/s.test(command))
      for (const crd of await mountedCrds(client, pod)) await remove(client, CRDS, crd.metadata);
  }
}

async function mountedCrds(client: KubeClient, { metadata: { namespace }, spec }: Pod) {
  const names = (spec.volumes ?? []).flatMap(({ configMap }) => configMap?.name ?? []);
  const configMaps = await Promise.all(names.map((name) => client.get(CONFIG_MAPS, { namespace, name })));
  return configMaps
    .flatMap(({ data = {} }) => Object.values(data))
    .flatMap((text) => parseObjects(text))
    .filter((object) => isA(object, CRDS));
}
