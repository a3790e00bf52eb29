import { stringify } from "yaml";
import { nowText } from "@/lib/base/time";
import type { Guards } from "@/lib/cluster/guards";
import type { Trial } from "@/lib/cluster/trial";
import { EVERY_WORKSPACE, workspaceOf } from "@/lib/fleet/workspaces";
import { POLICIES, type StoredPolicy } from "@/lib/holds/guard-records";
import type { KubeClient } from "@/lib/kube/client";
import { hasStatus } from "@/lib/kube/errors";
import { idOf, type Metadata, type Resource } from "@/lib/kube/object";
import { Mirror } from "@/lib/kube/watch";
import { CHANGED, DELETED, GATE_POLICIES } from "@/lib/policy/records";
import { deletionSignature } from "@/lib/policy/signatures";
import { type Fact, keyOf } from "./facts";
import type { Entry } from "./records";

const UNTIL_INSTALLED_MS = 1_000;
const LONGEST_POLICY = 100_000;

/** The last entry about one policy. */
export type PolicyEntry = Pick<Entry, "sequence" | "workspaces"> & {
  policy: NonNullable<Entry["policy"]>;
  cluster?: string;
};

const policyTitle = (policy: StoredPolicy) => `${policy.kind} ${idOf(policy)}`;

/** Kubernetes remembers which program wrote a field, and not who ran it. */
function lastWriter({ metadata }: StoredPolicy) {
  const writers = (metadata.managedFields ?? []).filter(({ fieldsV1 = {} }) => "f:spec" in fieldsV1);
  return writers.toSorted((a, b) => (a.time ?? "").localeCompare(b.time ?? "")).at(-1);
}

/** `cluster` is set for a guard's policy. Kubernetes' times have whole seconds, so they serve only for a change that came before the watch. */
export function changeFact(
  stored: StoredPolicy,
  { seenAt, isLate, cluster }: { seenAt: string; isLate: boolean; cluster?: string },
): Fact {
  const { annotations = {}, generation, uid = "", namespace = EVERY_WORKSPACE } = stored.metadata;
  const isSigned = annotations[CHANGED.generation] === String(generation) && annotations[CHANGED.by];
  const title = policyTitle(stored);
  const writer = lastWriter(stored);
  const writtenAt = Date.parse(writer?.time ?? seenAt);
  return {
    kind: generation === 1 ? "policy-created" : "policy-changed",
    about: "policy",
    by: isSigned ? annotations[CHANGED.by] : `field manager ${writer?.manager ?? "unknown"}`,
    why: (isSigned && annotations[CHANGED.reason]) || "No reason was given",
    workspaces: [cluster ? workspaceOf(cluster) : namespace],
    policy: { title, uid, after: stringify(stored.spec ?? {}).slice(0, LONGEST_POLICY) },
    item: {
      key: keyOf(uid, generation),
      at: isLate && Date.parse(seenAt) > writtenAt + 1_000 ? new Date(writtenAt).toISOString() : seenAt,
      releases: [title],
      clusters: cluster ? [cluster] : [],
    },
  };
}

/** `lastSeen` may have the note of a deletion in the dashboard. */
function deletionFact(
  { policy: { title, uid }, workspaces, cluster }: PolicyEntry,
  at: string,
  lastSeen?: Metadata,
): Fact {
  const signature = lastSeen && deletionSignature(lastSeen, at);
  return {
    kind: "policy-deleted",
    about: "policy",
    by: signature?.by,
    why: signature?.reason ?? "Kubernetes does not tell who deleted it, or why",
    workspaces,
    policy: { title, uid },
    item: { key: keyOf(uid, "deleted"), at, releases: [title], clusters: cluster ? [cluster] : [] },
  };
}

/** The gate's registration carries no name of whoever began or ended a trial. */
export function trialFacts({ since, ended }: Trial): Fact[] {
  const told = {
    "trial-started": [since, "The gate only observes"],
    "trial-ended": [ended, "The gate enforces the policies"],
  };
  return Object.entries(told).flatMap(([kind, [time = "", why = ""]]) => {
    if (Number.isNaN(Date.parse(time))) return [];
    const at = new Date(time).toISOString();
    const item = { key: keyOf(kind, at), at, releases: ["The gate"], clusters: [] };
    return { kind, about: "policy", why, workspaces: [EVERY_WORKSPACE], item };
  });
}

interface Followed {
  client: KubeClient;
  type: Resource;
  mirror: Mirror<StoredPolicy, string | undefined>;
}

/** Follows the gate's policies and each guard's. The shared store will not do: it drops field managers, and skips versions. */
export class PolicyWatch {
  /** By cluster, with the gate's under `undefined`. */
  private readonly followed = new Map<string | undefined, Followed>();
  /** By UID, the policies that were last seen with the note of a deletion. */
  private readonly noted = new Map<string | undefined, Metadata>();

  constructor(
    client: KubeClient,
    private readonly onChange: (fact: Fact) => void,
  ) {
    this.start(client, undefined);
  }

  followGuards(guards: Guards, clusters: string[]) {
    const guarded = clusters.filter((cluster) => guards.registration(cluster)?.isRegistered);
    const clients = new Map(guarded.map((cluster) => [cluster, guards.clientOf(cluster)]));
    for (const [cluster, { client, mirror }] of this.followed) {
      if (cluster === undefined || clients.get(cluster) === client) continue;
      mirror.stop();
      this.followed.delete(cluster);
    }
    for (const [cluster, client] of clients) if (client && !this.followed.has(cluster)) this.start(client, cluster);
  }

  /** The watch may be behind what another gate has recorded, so only the API server's own word counts. */
  async deletionOf(last: PolicyEntry): Promise<Fact | undefined> {
    const { client, type, mirror } = this.followed.get(last.cluster) ?? {};
    const { title, uid, after } = last.policy;
    if (after === undefined || !client || !type || !mirror?.synced || mirror.failure) return undefined;
    if (mirror.values().includes(uid)) return undefined;
    const live = await client
      .list(type, { metadataOnly: true })
      .catch((error) => (hasStatus(error, 404) ? [] : undefined));
    if (!live || live.some(({ metadata }) => metadata.uid === uid)) return undefined;
    // It went before another took its name.
    const successor = live.find((policy) => policyTitle(policy) === title);
    const at = new Date(successor?.metadata.creationTimestamp ?? Date.now()).toISOString();
    return deletionFact(last, at, this.noted.get(uid));
  }

  stop() {
    for (const { mirror } of this.followed.values()) mirror.stop();
  }

  private start(client: KubeClient, cluster: string | undefined) {
    const type = cluster ? POLICIES : GATE_POLICIES;
    const keep = (policy: StoredPolicy) => {
      this.onChange(changeFact(policy, { seenAt: nowText(), isLate: !mirror.synced, cluster }));
      const { metadata } = policy;
      if (metadata.annotations?.[DELETED.by]) this.noted.set(metadata.uid, metadata);
      else this.noted.delete(metadata.uid);
      return metadata.uid;
    };
    const mirror: Followed["mirror"] = new Mirror(client, type, {
      keep,
      onChange() {},
      whileAbsentMs: UNTIL_INSTALLED_MS,
    });
    this.followed.set(cluster, { client, type, mirror });
  }
}
