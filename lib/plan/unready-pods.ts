import { groupBy, present, someOf } from "@/lib/base/collections";
import type { ListedResource } from "@/lib/fleet/types";
import { type KubeObject, resource } from "@/lib/kube/object";
import type { Workload } from "@/lib/kube/resources";
import { maskedShapes } from "@/lib/masking/text";

/** Why a release's pods are not Ready. A reason quotes nothing that a container wrote, since that can hold a secret. */

interface ContainerState {
  waiting?: { reason?: string; message?: string };
  terminated?: { reason?: string; exitCode?: number; message?: string };
}

interface ContainerStatus {
  name: string;
  image?: string;
  ready?: boolean;
  restartCount?: number;
  state?: ContainerState;
  lastState?: ContainerState;
}

export interface PodWithStatus extends KubeObject {
  status?: {
    phase?: string;
    reason?: string;
    message?: string;
    conditions?: { type: string; status: string; message?: string }[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

export interface KubeEvent extends KubeObject {
  type?: string;
  reason?: string;
  message?: string;
  involvedObject?: ListedResource & { uid?: string };
  count?: number;
  series?: { count?: number; lastObservedTime?: string };
  lastTimestamp?: string | null;
  eventTime?: string | null;
}

export const EVENTS = resource<KubeEvent>("v1", "Event", "events");

const LONGEST_MESSAGE = 300;

function reasonOfContainer({ name, image, state, lastState }: ContainerStatus, isInit: boolean) {
  const exit = state?.terminated ?? lastState?.terminated;
  const waiting = state?.waiting?.reason;
  const details = present([
    waiting && /Image/.test(waiting) ? `${waiting} for ${image}` : waiting,
    exit && `last exit code ${exit.exitCode}${exit.reason && exit.reason !== "Error" ? ` (${exit.reason})` : ""}`,
  ]);
  return `container ${name}: ${details.join(", ") || (isInit ? "it has not finished" : "it runs, and is not Ready")}`;
}

const hasFailed = ({ state }: ContainerStatus) =>
  Boolean(state?.terminated?.exitCode) || !/^(PodInitializing|ContainerCreating|)$/.test(state?.waiting?.reason ?? "");

/** One that has completed, or runs, may only be waiting for another that has failed. */
function failingContainerOf({ status = {} }: PodWithStatus) {
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const unready = containers.filter(({ ready }) => !ready);
  return unready.find(hasFailed) ?? unready.find(({ state }) => !state?.terminated) ?? unready[0];
}

/** The kubelet's message then repeats what the hook wrote. */
export const quotesContainer = (reason: unknown) => reason === "PostStartHookError";

const conditionOf = ({ status }: PodWithStatus, type: string) => status?.conditions?.find((one) => one.type === type);

/** Absent when the pod is Ready, or has completed. */
export function reasonOf(pod: PodWithStatus) {
  const { status = {} } = pod;
  if (status.phase === "Succeeded" || conditionOf(pod, "Ready")?.status === "True") return undefined;
  const { status: isScheduled, message = "" } = conditionOf(pod, "PodScheduled") ?? {};
  if (isScheduled === "False") return `cannot be scheduled: ${message.slice(0, LONGEST_MESSAGE).replace(/\.$/, "")}`;
  // The containers of an evicted pod only say that they were killed.
  if (status.phase === "Failed" && status.reason) return status.reason;
  const failing = failingContainerOf(pod);
  return failing
    ? reasonOfContainer(failing, Boolean(status.initContainerStatuses?.includes(failing)))
    : (status.reason ?? status.phase ?? "Pending");
}

/** What goes with a pod's reason. Neither text is masked, and `lastWords` are the container's own. */
export function detailsOf(pod: PodWithStatus) {
  const { state, lastState, restartCount = 0 } = failingContainerOf(pod) ?? {};
  const { reason, message } = state?.waiting ?? {};
  const isQuote = quotesContainer(reason);
  return {
    restarts: restartCount,
    message: pod.status?.message || (isQuote ? undefined : message),
    lastWords: isQuote ? message : (state?.terminated ?? lastState?.terminated)?.message,
  };
}

/** By the kind of a workload: what follows its name in the name of its pods' owner. */
const OWNER_ENDINGS: Record<string, RegExp> = {
  Deployment: /^-[a-z\d]+$/,
  CronJob: /^-\d+$/,
  StatefulSet: /^$/,
  DaemonSet: /^$/,
  ReplicaSet: /^$/,
  Job: /^$/,
};
const OWNER_KINDS: Record<string, string> = { Deployment: "ReplicaSet", CronJob: "Job" };

export const runsPods = ({ kind = "" }: ListedResource) => kind === "Pod" || Object.hasOwn(OWNER_ENDINGS, kind);

/** Whether `owner` is this workload, or the ReplicaSet or Job that it makes its pods through. */
const standsFor = (owner: ListedResource, { kind = "", name = "" }: ListedResource) =>
  owner.kind === (OWNER_KINDS[kind] ?? kind) &&
  owner.name?.startsWith(name) &&
  OWNER_ENDINGS[kind]?.test(owner.name.slice(name.length));

export function isOf({ metadata }: PodWithStatus, object: ListedResource) {
  if (metadata.namespace !== object.namespace) return false;
  if (object.kind === "Pod") return metadata.name === object.name;
  if (runsPods(object) && metadata.ownerReferences?.length)
    return metadata.ownerReferences.some((owner) => standsFor(owner, object));
  // An operator names a pod after the custom resource that it is made for.
  return `${metadata.name}-`.startsWith(`${object.name}-`);
}

/** The warnings about these objects, about what makes their pods, and about these pods and their claims. */
export function warningsAbout(events: KubeEvent[], objects: ListedResource[], pods: (PodWithStatus & Workload)[]) {
  const claims = pods.flatMap(({ metadata: { namespace }, spec }) =>
    present((spec?.volumes ?? []).map((volume) => volume.persistentVolumeClaim?.claimName)).map((name) => ({
      kind: "PersistentVolumeClaim",
      namespace,
      name,
    })),
  );
  const all = [...objects, ...claims];
  const isAbout = (about: NonNullable<KubeEvent["involvedObject"]>) =>
    about.kind === "Pod"
      ? // A StatefulSet's next pod has the same name.
        pods.some(({ metadata: { uid, name } }) => name === about.name && (!about.uid || about.uid === uid))
      : all.some(
          (one) =>
            one.namespace === about.namespace &&
            ((one.kind === about.kind && one.name === about.name) || standsFor(about, one)),
        );
  return events.filter(({ type, involvedObject }) => type === "Warning" && involvedObject && isAbout(involvedObject));
}

/** `unready` are the objects that the agent reports as not Ready. It is empty when nothing is known. */
export function unreadyText(unready: ListedResource[], pods: PodWithStatus[]) {
  const failing = pods.filter((pod) => reasonOf(pod) && unready.some((object) => isOf(pod, object)));
  const reasons = [...groupBy(failing, reasonOf)].slice(0, 3).map(([reason, [first, ...others]]) => {
    return `Pod ${first.metadata.name}${others.length ? ` and ${others.length} more` : ""}, ${reason}`;
  });
  const objects = unready.length ? `Not Ready: ${someOf(unready.map(({ kind, name }) => `${kind} ${name}`))}` : "";
  return maskedShapes(reasons.join(". ") || objects);
}
