import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { present } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { isRegistered } from "@/lib/cluster/gate-records";
import { isRunning, trialIn } from "@/lib/cluster/trial";
import { EVERY_WORKSPACE, workspacesIn } from "@/lib/fleet/workspaces";
import { GATE_POLICIES } from "@/lib/policy/records";
import { termsOf } from "@/lib/policy/terms";
import type { AuditReader, Listed } from "@/lib/server/dashboard/audit/reader";
import { changesIn, type Observed, observedIn, talliesOf, wouldHoldRows } from "@/lib/server/dashboard/audit/trial";
import { type TrialSummary, trialSummarySchema } from "../../views/trial";
import { type Call, type Route, route } from "../route";
import { mayRead, readerOf } from "./audit";

/** The entries whose plans are read for their reasons. Older ones are only counted. */
const MOST_ENTRIES = 300;
const MOST_KEPT_CHANGES = 100_000;
const PARALLEL_READS = 4;

/** An entry never changes, and its plans are large. */
const keptBy = oncePer(
  (_: AuditReader) =>
    new LRUCache<string, Observed[]>({ maxSize: MOST_KEPT_CHANGES, sizeCalculation: ({ length }) => length + 1 }),
);

async function observedChanges(call: Call<unknown, unknown>, reader: AuditReader, rows: Listed[]) {
  const { whole, visitor } = call;
  const kept = keptBy(reader);
  // Which of an entry's plans may be read depends on these.
  const rights = [EVERY_WORKSPACE, ...workspacesIn(whole.setup.source.fleet())].filter((one) =>
    visitor.may("view", one),
  );
  const read = async (row: Listed) => {
    const key = JSON.stringify([row.id, rights]);
    const entry = !kept.has(key) && (await reader.entry(row));
    if (entry) kept.set(key, observedIn(await reader.detail(entry, mayRead(call))));
    return kept.get(key) ?? [];
  };
  const limit = pLimit(PARALLEL_READS);
  return (await Promise.all(rows.slice(0, MOST_ENTRIES).map((row) => limit(read, row)))).flat();
}

export const TRIAL_ROUTES: Route[] = [
  route({
    method: "GET",
    path: "/history/trial",
    summary: "Sum up the trial: what passed, what would have been held, and why",
    answers: trialSummarySchema,
    async answer(call): Promise<TrialSummary> {
      const { whole, visitor } = call;
      const { source } = whole.setup;
      const reader = readerOf(call);
      const trial = trialIn(source);
      // Only the whole log shows whether entries are missing. The tallies are of what the visitor may see.
      const all = (await reader?.rows({ ...visitor, may: () => true })) ?? [];
      const { observed, oldest, lowerBounds, ...passes } = talliesOf(all, trial, visitor);
      const listed = reader ? await observedChanges(call, reader, observed) : [];
      const observing = source.all(GATE_POLICIES).filter((policy) => termsOf(policy).observeOnly);
      return {
        state: isRunning(trial) ? "running" : trial ? "ended" : "none",
        since: trial?.since ?? oldest,
        ended: trial?.ended,
        isRegistered: isRegistered(source),
        observing: present(observing.map(({ metadata }) => metadata.namespace)).filter((one) =>
          visitor.may("view", one),
        ),
        ...passes,
        wouldHold: changesIn(observed),
        rows: wouldHoldRows(listed),
        unlisted: changesIn(observed) - listed.length,
        lowerBounds: present([...lowerBounds, !reader && "A snapshot has no audit log."]),
      };
    },
  }),
];
