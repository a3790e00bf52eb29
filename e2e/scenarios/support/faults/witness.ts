import { setTimeout as sleep } from "node:timers/promises";
import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import { DECISIONS, HOLDS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { CLAIMS } from "@/lib/kube/resources";
import { persistently } from "./patience";
import { CLUSTERS } from "./rig";
import { signal } from "./stall";

const LOOK_EVERY_MS = 2_000;

/**
 * Knows each claim and deployment by its UID, and what the admin was shown for each decision. It reads the clusters
 * themselves, and takes no hold's word for what has gone. A deletion is for good, so none can hide between two looks.
 */
export function startWitness({ sandbox, client }, record) {
  const watched = new Map();
  const acknowledged = [];
  const falseEntries = new Set();
  const sources = [[client, BUNDLE_DEPLOYMENTS], ...CLUSTERS.map((name) => [sandbox.cluster(name).client, CLAIMS])];
  const stored = () => persistently("the decisions", () => client.list(DECISIONS));
  const harm = signal();
  let isStopped = false;

  /** A decision whose answer was lost may have been stored all the same, and then it counts. */
  async function isCovered({ cover }) {
    const reasons = cover.filter(({ isVoid }) => !isVoid).map(({ reason }) => reason);
    return reasons.length > 0 && (await stored()).some(({ spec }) => reasons.includes(spec.reason));
  }

  async function lookAt([source, type]) {
    const expected = [...watched.values()].filter((one) => one.source === source);
    const live = (await source.list(type, { metadataOnly: true })).map(({ metadata }) => metadata);
    const standing = new Set(live.filter(({ deletionTimestamp }) => !deletionTimestamp).map(({ uid }) => uid));
    for (const one of expected.filter(({ uid }) => !standing.has(uid))) {
      const wasCovered = await isCovered(one);
      if (!watched.delete(one.uid)) continue;
      if (wasCovered) record.count(`gone with a decision: ${type.kind}`, one.name);
      else {
        record.violation("deleted without approval", `${type.kind} ${one.name}`);
        harm.give();
      }
    }
  }

  /** The gate is never lifted here, so a history that says so is wrong. An upgrade's goes with its deployment. */
  async function readHistory(type) {
    for (const { spec, status } of await client.list(type))
      for (const { at, text } of status.events.filter(({ text }) => text.includes("with no decision"))) {
        const entry = `${spec.target.name} at ${at}: ${text}`;
        if (!falseEntries.has(entry)) record.violation("false history", entry);
        falseEntries.add(entry);
      }
  }

  const look = () =>
    Promise.all([
      ...sources.map((source) => persistently("a look at a cluster", () => lookAt(source))),
      ...[HOLDS, UPGRADE_HOLDS].map((type) => persistently("the history", () => readHistory(type))),
    ]);
  const looking = (async () => {
    for (; !isStopped; await sleep(LOOK_EVERY_MS)) await Promise.allSettled(sources.map(lookAt));
  })();

  return {
    look,
    /** Resolves when something has gone without an approval. */
    harmed: harm.given,
    protect(source, { metadata: { uid, name } }) {
      if (!watched.has(uid)) watched.set(uid, { source, uid, name, cover: [] });
    },
    /** Called before a decision is sent. It looks first, so that the decision cannot excuse what went before it. */
    async expect(decision, uids) {
      await look();
      for (const uid of uids) watched.get(uid)?.cover.push(decision);
    },
    acknowledge: (decision) => acknowledged.push(decision),
    async checkDecisions() {
      const all = new Map((await stored()).map(({ metadata, spec }) => [metadata.name, spec]));
      for (const { name, verdict, reason, id } of acknowledged) {
        const spec = all.get(name);
        if (spec?.verdict !== verdict || spec.reason !== reason || spec.items[0]?.id !== id)
          record.violation("decision lost", `${name}, "${reason}", is not stored as it was made`);
      }
    },
    stop() {
      isStopped = true;
      return looking;
    },
  };
}
