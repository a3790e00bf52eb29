import { LRUCache } from "lru-cache";
import { compareClusters } from "@/lib/analysis/drift-scan/between-clusters";
import type { DriftScanPart } from "@/lib/analysis/drift-scan/drift-scan";
import {
  type BundleRuleProblem,
  type Found,
  foundIn,
  remarksOf,
  ruleProblemsIn,
} from "@/lib/analysis/drift-scan/found";
import type { Group } from "@/lib/base/collections";
import { lastValue } from "@/lib/base/memo";
import type { Source } from "@/lib/cluster/source";
import { comparisonOf } from "@/lib/drift/comparison";
import { type Comparison, DRIFT_STATES, type DriftState } from "@/lib/drift/types";
import { addressText } from "@/lib/kube/object";
import { HttpError } from "../http-error";
import type { DriftDetail, DriftList, DriftRow, RuleProblemRow } from "../views/drift";
import { coverageOf, progressOf } from "./drift-coverage";
import { fleetSays, groupsOf, rowOf } from "./drift-rows";
import { listOf } from "./list";

/** How long a page waits for a check that is under way, rather than show that it is. */
const CHECK_PATIENCE_MS = 1_000;

function desiredAgainstLive({ finding, check, cluster }: Found, noise: boolean): Comparison {
  const { desired, live, differences, liveKnown, fleetClaim } = finding;
  const isPatch = !liveKnown && fleetClaim;
  const leftLabel = isPatch
    ? "Desired, as far as Fleet's patch shows"
    : desired
      ? `Desired, revision ${check.revision}`
      : "Not in the release";
  const rightLabel = liveKnown ? `${live ? "Live" : "Absent"} on ${cluster}` : `Live values on ${cluster} are unknown`;
  return comparisonOf({ left: desired, right: live, leftLabel, rightLabel }, differences, { noise });
}

/** The routes under /api/drift. */
export class Drift {
  private readonly lastView = lastValue<{
    groups: Map<string, Group<Found>>;
    rows: DriftRow[];
    ruleProblems: BundleRuleProblem[];
  }>();
  /** An open page asks again at every change in the fleet. */
  private readonly comparisons = new LRUCache<string, Promise<Comparison>>({ max: 20, ttl: 30_000 });

  constructor(
    private readonly source: Source,
    readonly driftScan: DriftScanPart,
  ) {}

  async list(query: URLSearchParams): Promise<DriftList> {
    const { groups, rows, ruleProblems } = await this.current();
    const [state, cluster, bundle] = ["state", "cluster", "bundle"].map((name) => query.get(name));
    const clustersOf = ({ id }: DriftRow) => groups.get(id)?.map((found) => found.cluster) ?? [];
    const inView = rows.filter((row) => (row.state === "false-alarm") === (state === "false-alarm"));
    const inPlace = inView.filter(
      (row) => (!cluster || clustersOf(row).includes(cluster)) && (!bundle || row.bundle === bundle),
    );
    const list = listOf(inPlace, query, {
      words: (row) => [row.kind, addressText(row), row.bundle, row.summary, ...row.managers, ...clustersOf(row)],
      filters: ["state"],
    });
    const counts = DRIFT_STATES.map((one) => [one, rows.filter((row) => row.state === one).length]);
    return {
      ...list,
      total: inView.length,
      coverage: coverageOf(this.driftScan),
      counts: Object.fromEntries(counts) as Record<DriftState, number>,
      ruleProblems: ruleProblems.length,
    };
  }

  /** What one row stands for, on each of its clusters. */
  async group(id: string): Promise<Group<Found>> {
    const group = (await this.current()).groups.get(id);
    if (!group) throw new HttpError(404, "This drift is gone, or has changed.");
    return group;
  }

  async detail(id: string, query: URLSearchParams): Promise<Omit<DriftDetail, "actions">> {
    const group = await this.group(id);
    const fleet = this.source.fleet();
    const found = group.find(({ cluster }) => cluster === query.get("cluster")) ?? group[0];
    const { finding, check, cluster } = found;
    const comparable = fleet
      .deploymentsOf(found.bundle)
      .map((one) => fleet.clusterIdOf(one))
      .filter((other) => other !== cluster)
      .sort();
    const [against, noise] = [query.get("against"), query.get("noise") === "true"];
    if (against && !comparable.includes(against))
      throw new HttpError(400, `${against} is not another cluster of this bundle.`);
    const key = [id, cluster, against, noise, check.at].join(" ");
    const comparison =
      this.comparisons.get(key) ??
      (against
        ? compareClusters(this.source, found, against, noise)
        : Promise.resolve(desiredAgainstLive(found, noise)));
    if (!this.comparisons.has(key)) this.comparisons.set(key, comparison);
    return {
      ...rowOf(id, group, fleet),
      clusters: group.map((one) => one.cluster),
      cluster,
      comparable,
      release: check.release,
      revision: check.revision,
      checkedAt: new Date(check.at).toISOString(),
      reason: finding.reason,
      fleetSays: fleetSays(found),
      remarks: remarksOf(found, fleet),
      snippet: finding.snippet,
      comparison: await comparison,
    };
  }

  async rules(query: URLSearchParams) {
    const rows = (await this.current()).ruleProblems.map(
      (problem, place): RuleProblemRow => ({ ...problem, id: String(place) }),
    );
    return listOf(rows, query, {
      words: (row) => [row.bundle, row.target, row.problem, row.rule],
      filters: ["bundle"],
    });
  }

  checkAgain() {
    this.driftScan.checkAgain();
    return {};
  }

  progress() {
    return progressOf(this.driftScan);
  }

  private async current() {
    await this.driftScan.brieflySettled(CHECK_PATIENCE_MS);
    const fleet = this.source.fleet();
    const revisions = fleet.clusterIds().map((id) => this.source.cluster(id).revision);
    return this.lastView([fleet, this.driftScan.changes(), ...revisions], () => {
      const groups = groupsOf(foundIn(this.driftScan));
      const rows = [...groups].map(([id, group]) => rowOf(id, group, fleet));
      return { groups, rows, ruleProblems: ruleProblemsIn(this.driftScan) };
    });
  }
}
