import { messageOf } from "@/lib/base/errors";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { type Address, isTerminating, resource } from "@/lib/kube/object";
import { CLAIMS } from "@/lib/kube/resources";
import { EVENTS } from "@/lib/plan/unready-pods";
import type { ControlLoop } from "../kubernetes/control-loop";
import { ensure, patchStatus, timestamp } from "../kubernetes/objects";
import { crashes, type Pod, runJobPod, startServicePod } from "./pod-effects";

const NODES = resource("v1", "Node", "nodes");
const PODS = resource<Pod>("v1", "Pod", "pods");
const NODE = "node-1";

/** Does what a scheduler and a kubelet would do to pods, without running a container. */
export async function startKubelet(client: KubeClient, loop: ControlLoop) {
  const labels = { "kubernetes.io/hostname": NODE, "kubernetes.io/os": "linux" };
  await ensure(client, NODES, { name: NODE, labels }, { status: { conditions: [{ type: "Ready", status: "True" }] } });

  async function reconcile(address: Address) {
    const pod = await client.find(PODS, address);
    if (!pod) return;
    if (isTerminating(pod)) {
      const options = { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } };
      return client.delete(PODS, address, options).catch(ignoring(404, 409));
    }
    if (pod.status?.phase !== "Pending") return;
    if (!pod.spec.nodeName) await demandClaimsStay(client, pod).then(() => bind(client, address));
    const phase = pod.spec.restartPolicy === "Always" ? await start(pod) : await finish(pod);
    await patchStatus(client, PODS, address, statusOf(pod, phase));
    if (phase === "Running" && crashes(pod)) await reportBackOff(client, pod);
  }

  const start = (pod: Pod) => startServicePod(client, pod).then(() => "Running");
  const finish = (pod: Pod) =>
    runJobPod(client, pod, loop.signal).then(
      () => "Succeeded",
      (error) => {
        loop.log(`Pod ${pod.metadata.name} failed: ${messageOf(error)}`);
        return "Failed";
      },
    );

  const pods = loop.queue(reconcile);
  loop.watch(client, PODS, ({ now }) => {
    if (now && (isTerminating(now) || now.status?.phase === "Pending")) pods.add(now.metadata);
  });
}

/** A scheduler places no pod whose claim is being deleted. That is how such a claim ever gets to go. */
async function demandClaimsStay(client: KubeClient, { metadata: { namespace }, spec }: Pod) {
  for (const name of (spec.volumes ?? []).flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? [])) {
    const claim = await client.find(CLAIMS, { namespace, name });
    if (claim && isTerminating(claim)) throw new Error(`its claim ${name} is being deleted`);
  }
}

const bind = (client: KubeClient, { namespace, name }: Address) =>
  client.call({
    method: "POST",
    path: `/api/v1/namespaces/${namespace}/pods/${name}/binding`,
    action: "bind pods",
    body: { apiVersion: "v1", kind: "Binding", metadata: { name }, target: { kind: "Node", name: NODE } },
  });

const placeOf = ({ metadata: { name, namespace, uid } }: Pod) => `${name}_${namespace}(${uid})`;

function reportBackOff(client: KubeClient, pod: Pod) {
  const { name, namespace, uid } = pod.metadata;
  const event = {
    type: "Warning",
    reason: "BackOff",
    message: `Back-off restarting failed container ${pod.spec.containers?.[0]?.name} in pod ${placeOf(pod)}`,
    involvedObject: { apiVersion: "v1", kind: "Pod", namespace, name, uid },
    source: { component: "kubelet", host: NODE },
    count: 1,
    lastTimestamp: timestamp(),
  };
  return ensure(client, EVENTS, { namespace, name: `${name}.${uid?.slice(0, 8)}` }, event);
}

const backingOff = (pod: Pod, container: string) => ({
  reason: "CrashLoopBackOff",
  message: `back-off 10s restarting failed container=${container} pod=${placeOf(pod)}`,
});

function statusOf(pod: Pod, phase: string) {
  const now = timestamp();
  const isLooping = phase === "Running" && crashes(pod);
  const ready = phase === "Running" && !isLooping;
  const ended = { terminated: { exitCode: phase === "Succeeded" ? 0 : 1, startedAt: now, finishedAt: now } };
  const state = ready ? { running: { startedAt: now } } : ended;
  return {
    phase,
    startTime: now,
    conditions: ["ContainersReady", "Ready"].map((type) => ({
      type,
      status: ready ? "True" : "False",
      lastTransitionTime: now,
    })),
    containerStatuses: pod.spec.containers?.map(({ name, image }) => ({
      name,
      image,
      imageID: "",
      ready,
      restartCount: isLooping ? 1 : 0,
      ...(isLooping ? { state: { waiting: backingOff(pod, name) }, lastState: ended } : { state }),
    })),
  };
}
