import pLimit from "p-limit";
import { acceptancesIn } from "@/lib/analysis/drift-scan/accepted";
import type { DriftScanPart } from "@/lib/analysis/drift-scan/drift-scan";
import type { Found } from "@/lib/analysis/drift-scan/found";
import { type Group, unique } from "@/lib/base/collections";
import type { Source } from "@/lib/cluster/source";
import { isSpent, nextNotice } from "@/lib/drift/news";
import { type DriftNotice, FIRST_SCAN, type Notice, noticeIn } from "@/lib/drift/notices";
import type { NoticeStore } from "./notice-store";
import { cleanAtOf, driftedIn, sightingOf } from "./sightings";

/** etcd is small. */
const MOST_NOTICES = 5_000;
const WRITES_A_ROUND = 100;
const PARALLEL_WRITES = 4;
/** A notice is spent with no change that would call for a round. */
const ROUNDS_APART_MS = 60_000;

type Write = () => Promise<unknown>;

const firstNoticeOf = (group: Group<Found> | undefined): Notice | undefined =>
  group && { bundle: group[0].bundle, object: group[0].finding.ref, known: {} };

/** Keeps the notices in step with what the scan finds. */
export class Noticer {
  /** For what differs from its notice, since when it has. */
  private differing = new Map<string, number>();
  private readonly scanned = new Set<string>();
  private settledOn?: { inputs: unknown[]; at: number };

  constructor(
    private readonly source: Source,
    private readonly driftScan: DriftScanPart,
    readonly store: NoticeStore,
  ) {}

  async round() {
    const { source, driftScan, store } = this;
    const [records, now] = [store.all(), Date.now()];
    if (!records) return;
    const inputs = [records, driftScan.changes(), acceptancesIn(source), source.fleet()];
    const last = this.settledOn;
    if (last && now - last.at < ROUNDS_APART_MS && inputs.every((input, at) => input === last.inputs[at])) return;

    const stored = new Map(records.map((record) => [record.metadata.name, record]));
    const isOld = !stored.has(FIRST_SCAN);
    const { writes, isFull, hasUnnoted } = this.writesFor(stored, isOld, now);
    // Some value may always be changing, so this does not wait for a round with nothing to write.
    if (isOld && this.hasScannedAll() && !hasUnnoted) writes.unshift(() => store.write(FIRST_SCAN, undefined, {}));
    this.settledOn = isOld || writes.length || this.differing.size ? undefined : { inputs, at: now };
    const limit = pLimit(PARALLEL_WRITES);
    await Promise.all(writes.slice(0, WRITES_A_ROUND).map((write) => limit(write))).finally(() => limit.clearQueue());
    if (isFull) throw new Error(`More than ${MOST_NOTICES} objects have drifted, and no further one is noted.`);
  }

  private hasScannedAll() {
    const clusters = this.driftScan.clusters();
    for (const cluster of clusters) if (!cluster.isAwaited()) this.scanned.add(cluster.id);
    return clusters.every(({ id }) => this.scanned.has(id));
  }

  private writesFor(stored: Map<string, DriftNotice>, isOld: boolean, now: number) {
    const { source, driftScan, store } = this;
    const drifted = driftedIn(source, driftScan);
    const [before, differing] = [this.differing, new Map<string, number>()];
    // What is not noted at all goes first, so that values which keep changing cannot take every turn.
    const [firsts, writes]: [Write[], Write[]] = [[], []];
    let room = Math.max(0, MOST_NOTICES - stored.size);
    for (const name of unique([...drifted.keys(), ...stored.keys()])) {
      const [record, group] = [stored.get(name), drifted.get(name)];
      const notice = noticeIn(record) ?? firstNoticeOf(group);
      if (!notice) continue;
      const next = nextNotice(notice, {
        drifted: group?.map(sightingOf) ?? [],
        cleanAt: cleanAtOf(source, driftScan, notice),
        since(state, cluster) {
          const key = `${name} ${state} ${cluster}`;
          differing.set(key, before.get(key) ?? now);
          return before.get(key) ?? now;
        },
        isOld,
        now,
      });
      if (next === notice && record && isSpent(notice, now)) writes.push(() => store.remove(record));
      if (next === notice || (!record && --room < 0)) continue;
      const isFirst = group?.some(({ cluster }) => !notice.known[cluster]);
      (isFirst ? firsts : writes).push(() => store.write(name, record, next));
    }
    this.differing = differing;
    return { writes: [...firsts, ...writes], isFull: room < 0, hasUnnoted: firsts.length > 0 };
  }
}
