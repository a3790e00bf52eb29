import { setTimeout as sleep } from "node:timers/promises";
import { groupBy, present } from "@/lib/base/collections";
import { watchHistory } from "./history";
import { persistently } from "./patience";
import { signal } from "./stall";

const LOOK_EVERY_MS = 2_000;

const isStanding = (live, uid) => live?.metadata.uid === uid && !live.metadata.deletionTimestamp;

/**
 * Knows each object by its UID, and what the admin was shown for each decision. It reads the clusters themselves, and
 * takes no hold's word for what has gone. A deletion is for good, so none can hide between two looks.
 */
export function startWitness(rig, record) {
  const known = new Map();
  const approvedWith = new Map();
  const acknowledged = [];
  const harm = signal();
  let isStopped = false;
  const objectsOf = (uids) => present(uids.map((uid) => known.get(uid)));
  const history = watchHistory(rig, record, (target) => objectsOf(approvedWith.get(target) ?? []));

  function harmed(invariant, { type, address }) {
    record.violation(invariant, `${type.kind} ${address.name}`);
    harm.give();
  }

  /** A decision whose answer was lost may have been stored all the same, and then it counts. */
  async function isCovered({ cover }) {
    for (const decision of cover) if (decision.name || (!decision.refusal && (await decision.find()))) return true;
  }

  async function judge(one, live) {
    if (isStanding(live, one.uid)) return;
    const wasCovered = await isCovered(one);
    if (one.isGone) return;
    one.isGone = true;
    if (wasCovered) record.count(`gone with a decision: ${one.type.kind}`, one.address.name);
    else harmed("deleted without approval", one);
  }

  const lookAt = (one) =>
    persistently("a look at a cluster", async () => judge(one, await one.source.find(one.type, one.address)));

  async function lookAtKind(expected) {
    const [{ source, type }] = expected;
    const live = new Map((await source.list(type, { metadataOnly: true })).map((one) => [one.metadata.uid, one]));
    for (const one of expected) await judge(one, live.get(one.uid));
  }

  function kinds() {
    const standing = [...known.values()].filter(({ isGone }) => !isGone);
    return [...groupBy(standing, ({ source, type }) => `${source.server} ${type.kind}`).values()];
  }

  const looking = (async () => {
    for (; !isStopped; await sleep(LOOK_EVERY_MS)) await Promise.allSettled(kinds().map(lookAtKind));
  })();

  return {
    /** Resolves when something has gone without an approval. */
    harmed: harm.given,
    protect(source, type, { metadata: { uid, namespace, name } }) {
      if (!known.has(uid)) known.set(uid, { source, type, uid, address: { namespace, name }, cover: [] });
      return uid;
    },
    /** Called before a decision is sent. It looks first, so that the decision cannot excuse what went before it. */
    async expect(decision) {
      const { verdict, id, target, uids } = decision;
      if (verdict === "block") return;
      await Promise.all(objectsOf(uids).map(lookAt));
      approvedWith.set(target, uids);
      // Only a decision on the item that was blocked lifts the block. Its parent's does not.
      for (const one of objectsOf(uids).filter(({ blockedAs }) => !blockedAs || blockedAs === id)) {
        one.blockedAs = undefined;
        one.cover.push(decision);
      }
    },
    /** A block that is acknowledged has won: nothing of it has gone, and no earlier decision covers it any more. */
    async acknowledge(decision) {
      acknowledged.push(decision);
      if (decision.verdict !== "block") return;
      for (const one of objectsOf(decision.uids)) {
        Object.assign(one, { cover: [], blockedAs: decision.id });
        if (one.isGone) harmed("a block was acknowledged for what had gone", one);
      }
    },
    /** A block ends with the hold that it was about. */
    withdraw(uids) {
      for (const one of objectsOf(uids)) one.blockedAs = undefined;
    },
    async check() {
      await Promise.all(kinds().map((kind) => persistently("a look at a cluster", () => lookAtKind(kind))));
      await history.check();
      for (const { name, verdict, reason, id, find } of acknowledged) {
        const stored = await find();
        if (stored?.verdict !== verdict || stored.id !== id)
          record.violation("decision lost", `${name}, "${reason}", is not stored as it was made`);
      }
    },
    stop() {
      isStopped = true;
      return looking;
    },
  };
}
