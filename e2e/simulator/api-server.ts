import { isDeepStrictEqual } from "node:util";
import type { BundleDeployment } from "@/lib/fleet/types";
import { isOpen } from "@/lib/holds/records";
import type { KubeClient, ListOptions } from "@/lib/kube/client";
import { KubeError } from "@/lib/kube/errors";
import { type Address, isTerminating, type Kind, type KubeObject } from "@/lib/kube/object";
import type { Task } from "./task";
import type { Deed } from "./world";

/** How the API server takes a request. There is one object of each kind that a webhook guards. */

export const GIVES_UP_AFTER_MS = 34_000;

/** The webhook is asked about one version of the object, and is asked again if that has changed by the commit. */
async function send<T extends KubeObject, Answer>(
  task: Task,
  kind: string,
  review: (old: T) => Promise<Answer>,
  commit: (old: T, answer: Answer, asked: Pick<Deed, "open" | "sentAt">) => void,
) {
  const { world } = task;
  let sentAt: number | undefined;
  for (let isCommitted = false; !isCommitted; world.count(isCommitted ? "committed" : "admitted again")) {
    const [old] = await task.call(`sending a request for the ${kind}`, () => world.all<T>(kind));
    sentAt ??= world.now;
    const deadline = sentAt + GIVES_UP_AFTER_MS;
    if (!old || isTerminating(old)) return;
    const asked = { open: world.holds.filter(isOpen), sentAt };
    const answer = await review(old);
    isCommitted = await task.call("the commit", () => {
      if (world.now > deadline) {
        world.count("admitted in vain");
        throw new KubeError(504, "timeout");
      }
      if (world.all(kind)[0] !== old) return false;
      commit(old, answer, asked);
      return true;
    });
  }
}

export function sendDelete(task: Task, kind: string, allows: (old: KubeObject) => Promise<unknown>, version?: string) {
  const { world } = task;
  const review = async (old: KubeObject) => {
    if (version && version !== old.metadata.resourceVersion) throw new KubeError(409, "conflict");
    if (!(await allows(old))) throw new KubeError(403, "refused");
  };
  return send(task, kind, review, (old, _, asked) => {
    world.onDeed({ kind, ...asked });
    world.happened.add(`deleted ${kind}`);
    world.change();
    if (kind === "BundleDeployment") world.remove(kind, old.metadata.name);
    else world.write({ ...old, metadata: { ...old.metadata, deletionTimestamp: "set" } });
  });
}

export function sendUpdate(task: Task, mutated: (old: BundleDeployment) => Promise<BundleDeployment>) {
  const { world } = task;
  return send(task, "BundleDeployment", mutated, (old, next, asked) => {
    if (isDeepStrictEqual(next.spec, old.spec)) return;
    const version = next.spec?.deploymentID;
    const wasKeptFromAgent = !old.spec?.deploymentID && version !== old.status?.appliedDeploymentID;
    if (version && (version !== world.versionGiven || wasKeptFromAgent)) {
      world.onDeed({ kind: old.kind, version, ...asked });
      world.versionGiven = version;
    }
    world.write({ ...next, metadata: { ...next.metadata, generation: (old.metadata.generation ?? 0) + 1 } });
  });
}

const UNGUARDED = ["Approval", "RecoveryPoint", "RecoveryPart", "PersistentVolumeClaim"];

/** A selector here is one label, with or without its value. */
function isSelected({ metadata: { labels = {} } }: KubeObject, selector: string) {
  const [name = "", value] = selector.split("=");
  return name in labels && (value === undefined || labels[name] === value);
}

/** As much of a client as the code under test uses. `deleteGuarded` sends the DELETE of what a webhook guards. */
export function clientOf(task: Task, deleteGuarded?: () => Promise<unknown>) {
  const { world } = task;
  const find = ({ kind }: Kind, { name }: Address) => task.call(`reading the ${kind}`, () => world.find(kind, name));
  const write = ({ kind }: Kind, object: KubeObject) => task.call(`writing the ${kind}`, () => world.write(object));
  const withUid = (object: KubeObject) => ({
    ...object,
    metadata: { uid: `made ${world.revision}`, ...object.metadata },
  });
  const remove = (kind: string, name: string, uid?: string) =>
    task.call(`deleting the ${kind}`, () => {
      if (uid && world.find(kind, name)?.metadata.uid !== uid) throw new KubeError(409, "conflict");
      world.remove(kind, name);
    });
  return {
    find,
    get: async (type: Kind, address: Address) =>
      (await find(type, address)) ?? Promise.reject(new KubeError(404, "gone")),
    create: (type: Kind, object: KubeObject) => write(type, withUid(object)),
    update: write,
    apply: write,
    list: ({ kind }: Kind, { labelSelector }: ListOptions = {}) =>
      task.call(`listing each ${kind}`, () =>
        labelSelector ? world.all(kind).filter((object) => isSelected(object, labelSelector)) : world.all(kind),
      ),
    delete: ({ kind }: Kind, { name }: Address, options?: { preconditions?: { uid?: string } }) =>
      UNGUARDED.includes(kind) ? remove(kind, name, options?.preconditions?.uid) : deleteGuarded?.(),
  } as unknown as KubeClient;
}
