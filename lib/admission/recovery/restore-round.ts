import pLimit from "p-limit";
import { counted } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { asNew, ownersFirst, type RestoreStep } from "@/lib/holds/restore-plan";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus } from "@/lib/kube/errors";
import { isA, type KubeObject, type Resource } from "@/lib/kube/object";
import { CLAIMS, CRDS, NAMESPACES, SECRETS, VOLUMES, type Volume } from "@/lib/kube/resources";
import { described } from "@/lib/plan/object-outcomes";
import { reserved } from "@/lib/plan/retained-volumes";
import { typesOf } from "./objects";
import { unmarkVolume } from "./volumes";

const PARALLEL_WRITES = 16;
/** The API server names the manager of a create after its sender. */
const OWN_MANAGER = "holdfast";

/** A create makes its sender the manager of each field, with whom Helm's next apply would then conflict. */
async function giveBackToHelm(client: KubeClient, type: Resource, saved: KubeObject, { metadata }: KubeObject) {
  const managedFields = saved.metadata.managedFields?.filter(({ subresource }) => !subresource) ?? [];
  const managers = (metadata.managedFields ?? []).map(({ manager }) => manager);
  const isGivenBack = managedFields.every(({ manager }) => managers.includes(manager));
  if (managers.includes(OWN_MANAGER) && !isGivenBack)
    await client.patch(type, metadata, { metadata: { uid: metadata.uid, managedFields } });
}

/** The reason of the API server, or of a webhook, can quote a Secret. */
export function refusalOf(saved: KubeObject, error: unknown) {
  const isQuotable = !isA(saved, SECRETS) || messageOf(error).startsWith("Missing permission");
  return `${described(saved)}: ${isQuotable ? messageOf(error) : "the API server refused it"}`;
}

const holdsOthers = ({ saved }: RestoreStep) => isA(saved, NAMESPACES) || isA(saved, CRDS);

/** Does all of a restore's steps that can be done now. */
export class RestoreRound {
  private readonly typeOf;
  /** By the saved UID, the one that each object has now. */
  private readonly uids;
  private readonly missing: string[] = [];
  private readonly unbound: string[] = [];
  private readonly failures: string[] = [];

  constructor(
    private readonly client: KubeClient,
    private readonly point: string,
    private readonly steps: RestoreStep[],
  ) {
    this.typeOf = typesOf(steps.map(({ saved }) => saved));
    this.uids = new Map(steps.map(({ saved, live }) => [saved.metadata.uid, live?.metadata.uid]));
  }

  /** Gives what it waits for, and throws if an object was refused. */
  async run(): Promise<string[]> {
    const { steps, missing, unbound, failures } = this;
    const limit = pLimit(PARALLEL_WRITES);
    for (const group of [steps.filter(holdsOthers), ...ownersFirst(steps.filter((step) => !holdsOthers(step)))]) {
      await Promise.all(group.map((step) => limit(() => this.take(step).catch((error) => this.note(step, error)))));
      // An object needs its namespace and its CRD, and would lose its reference to an owner that is still to come.
      if (missing.length || (failures.length && group.some(holdsOthers))) break;
    }
    if (failures[0]) throw new Error(`${counted(failures.length, "object")} could not be restored. ${failures[0]}`);
    return [...missing, ...unbound];
  }

  private async take({ action, saved, live, volume }: RestoreStep) {
    const { client, uids } = this;
    if (action === "wait") this.missing.push(`${described(saved)} to go`);
    if (action === "wait" || action === "lost" || action === "swap") return;
    const isOfOldClaim = volume?.spec?.claimRef?.uid && volume.spec.claimRef.uid !== live?.metadata.uid;
    if (volume && isOfOldClaim) await client.update(VOLUMES, reserved(volume));
    const type = this.typeOf(saved);
    const object =
      live ??
      (await client.create(
        type,
        asNew(saved, ({ uid }) => uids.get(uid)),
      ));
    uids.set(saved.metadata.uid, object.metadata.uid);
    if (object.metadata.uid !== saved.metadata.uid) await giveBackToHelm(client, type, saved, object);
    if (volume && (isOfOldClaim || !(await this.finishBinding(volume, object))))
      this.unbound.push(`${described(saved)} to be bound`);
  }

  /** The volume gets its own policy back only once both sides say that they are bound. */
  private async finishBinding({ metadata, status }: Volume, claim: KubeObject) {
    const isBound = status?.phase === "Bound" && isA(claim, CLAIMS) && claim.status?.phase === "Bound";
    return isBound && unmarkVolume(this.client, metadata.name, this.point);
  }

  private note({ saved }: RestoreStep, error: unknown) {
    // A new CRD is served a moment later, and the next round's reading settles a conflict.
    if (hasStatus(error, 0, 404, 405, 409, 429, 503, 504)) this.missing.push(described(saved));
    else this.failures.push(refusalOf(saved, error));
  }
}
