import { groupBy, present, someOf } from "@/lib/base/collections";
import type { ListedResource } from "@/lib/fleet/types";
import type { KubeObject } from "@/lib/kube/object";
import { maskedShapes } from "@/lib/masking/text";

/** Why a release's pods are not Ready. It quotes nothing that a container wrote, since that can hold a secret. */

interface ContainerState {
  waiting?: { reason?: string };
  terminated?: { reason?: string; exitCode?: number };
}

interface ContainerStatus {
  name: string;
  image?: string;
  ready?: boolean;
  state?: ContainerState;
  lastState?: ContainerState;
}

export interface PodWithStatus extends KubeObject {
  status?: {
    phase?: string;
    reason?: string;
    conditions?: { type: string; status: string; message?: string }[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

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

function reasonOf({ status = {} }: PodWithStatus) {
  const condition = (type: string) => status.conditions?.find((one) => one.type === type);
  if (status.phase === "Succeeded" || condition("Ready")?.status === "True") return undefined;
  const { status: isScheduled, message = "" } = condition("PodScheduled") ?? {};
  if (isScheduled === "False") return `cannot be scheduled: ${message.slice(0, LONGEST_MESSAGE).replace(/\.$/, "")}`;
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const failing = containers.find(({ ready }) => !ready);
  return failing
    ? reasonOfContainer(failing, Boolean(status.initContainerStatuses?.includes(failing)))
    : (status.reason ?? status.phase ?? "Pending");
}

/** Controllers name a pod after the workload or custom resource that it is made for. */
const isOf = ({ metadata }: PodWithStatus, { namespace, name }: ListedResource) =>
  metadata.namespace === namespace && `${metadata.name}-`.startsWith(`${name}-`);

/** `unready` are the objects that the agent reports as not Ready. It is empty when nothing is known. */
export function unreadyText(unready: ListedResource[], pods: PodWithStatus[]) {
  const failing = pods.filter((pod) => reasonOf(pod) && unready.some((object) => isOf(pod, object)));
  const reasons = [...groupBy(failing, reasonOf)].slice(0, 3).map(([reason, [first, ...others]]) => {
    return `Pod ${first.metadata.name}${others.length ? ` and ${others.length} more` : ""}, ${reason}`;
  });
  const objects = unready.length ? `Not Ready: ${someOf(unready.map(({ kind, name }) => `${kind} ${name}`))}` : "";
  return maskedShapes(reasons.join(". ") || objects);
}
