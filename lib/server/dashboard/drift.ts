import { LRUCache } from "lru-cache";
import { acceptanceOf, acceptancesIn } from "@/lib/analysis/drift-scan/accepted";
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
import type { Acceptances } from "@/lib/drift/acceptances";
import { comparisonOf } from "@/lib/drift/comparison";
import { type Comparison, DRIFT_STATES, type DriftState } from "@/lib/drift/types";
import type { Fleet } from "@/lib/fleet/fleet";
import { addressText } from "@/lib/kube/object";
import { HttpError } from "../http-error";
import type { AcceptedRow, DriftDetail, DriftList, DriftRow, RuleProblemRow } from "../views/drift";
import { acceptanceViewsOf, toAcceptOf } from "./drift-actions/accept-views";
import { coverageOf, progressOf } from "./drift-coverage";
import { currentRowId, fleetSays, groupsOf, rowOf, searchWordsOf } from "./drift-rows";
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

/** Rows, each with the findings that it stands for in one list. */
interface Listed<Row> {
  rows: Row[];
  parts: Map<string, Group<Found>>;
}

/** A row that is accepted on only some of its clusters is in both lists. */
function listsOf(groups: Map<string, Group<Found>>, acceptances: Acceptances, fleet: Fleet) {
  const listed = <Row extends DriftRow>(
    isAccepted: boolean,
    more: (row: DriftRow, part: Found[]) => Row,
  ): Listed<Row> => {
    const parts = new Map<string, Group<Found>>();
    for (const [id, group] of groups) {
      const part = group.filter((found) => Boolean(acceptanceOf(found, acceptances)) === isAccepted);
      if (part.length) parts.set(id, part as Group<Found>);
    }
    return { rows: [...parts].map(([id, part]) => more(rowOf(id, part, fleet), part)), parts };
  };
  return {
    open: listed(false, (row) => row),
    accepted: listed(
      true,
      (row, part): AcceptedRow => ({
        ...row,
        acceptances: acceptanceViewsOf(part, acceptances).map(({ clusters: _, ...acceptance }) => acceptance),
      }),
    ),
  };
}

function inPlace<Row extends DriftRow>({ rows, parts }: Listed<Row>, query: URLSearchParams) {
  const [cluster, bundle] = ["cluster", "bundle"].map((name) => query.get(name));
  const isThere = ({ id }: Row) => !cluster || parts.get(id)?.some((found) => found.cluster === cluster);
  return rows.filter((row) => (!bundle || row.bundle === bundle) && isThere(row));
}

function searched<Row extends DriftRow>(listed: Listed<Row>, query: URLSearchParams, more?: (row: Row) => string[]) {
  const words = (row: Row) => {
    const part = listed.parts.get(row.id);
    const found = part ? [...part.map(({ cluster }) => cluster), ...searchWordsOf(part[0])] : [];
    return [row.kind, addressText(row), row.bundle, row.summary, ...row.managers, ...found, ...(more?.(row) ?? [])];
  };
  return { ...listOf(inPlace(listed, query), query, { words, filters: ["state"] }), total: listed.rows.length };
}

/** The routes under /api/drift. */
export class Drift {
  private readonly lastView = lastValue<
    ReturnType<typeof listsOf> & { groups: Map<string, Group<Found>>; ruleProblems: BundleRuleProblem[] }
  >();
  /** An open page asks again at every change in the fleet. */
  private readonly comparisons = new LRUCache<string, Promise<Comparison>>({ max: 20, ttl: 30_000 });
  /** Once a row is gone, its page must not turn to what the same object has always had on some other cluster. */
  private readonly shownClusters = new LRUCache<string, string[]>({ max: 200 });

  constructor(
    private readonly source: Source,
    readonly driftScan: DriftScanPart,
  ) {}

  async list(query: URLSearchParams): Promise<DriftList> {
    const { open, accepted, ruleProblems } = await this.current();
    const inView = open.rows.filter((row) => (row.state === "false-alarm") === (query.get("state") === "false-alarm"));
    const counts = DRIFT_STATES.map((one) => [one, open.rows.filter((row) => row.state === one).length]);
    return {
      ...searched({ ...open, rows: inView }, query),
      coverage: coverageOf(this.driftScan),
      counts: Object.fromEntries(counts) as Record<DriftState, number>,
      accepted: inPlace(accepted, query).length,
      ruleProblems: ruleProblems.length,
    };
  }

  async accepted(query: URLSearchParams) {
    const { accepted } = await this.current();
    return searched(accepted, query, (row) => row.acceptances.flatMap(({ by, reason }) => [by, reason]));
  }

  /** What one row stands for, on each of its clusters, also those where it is accepted. */
  async group(id: string): Promise<Group<Found>> {
    const group = (await this.current()).groups.get(id);
    if (!group) throw new HttpError(404, "This drift is gone, or has changed.");
    return group;
  }

  async detail(asked: string, query: URLSearchParams): Promise<Omit<DriftDetail, "actions">> {
    const chosen = query.get("cluster");
    const id = currentRowId((await this.current()).groups, asked, chosen ? [chosen] : this.shownClusters.get(asked));
    const group = await this.group(id);
    if (id === asked)
      this.shownClusters.set(
        id,
        group.map((one) => one.cluster),
      );
    const fleet = this.source.fleet();
    const acceptances = acceptancesIn(this.source);
    const found =
      group.find(({ cluster }) => cluster === query.get("cluster")) ??
      group.find((one) => !acceptanceOf(one, acceptances)) ??
      group[0];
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
      acceptances: acceptanceViewsOf(group, acceptances),
      toAccept: toAcceptOf(group),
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

  /** Differs once a check has begun or ended, or an acceptance on one of these clusters has. */
  progress() {
    const visible = new Set(this.source.fleet().clusterIds());
    return [progressOf(this.driftScan), acceptancesIn(this.source).countsOn(visible)];
  }

  private async current() {
    await this.driftScan.brieflySettled(CHECK_PATIENCE_MS);
    const fleet = this.source.fleet();
    const revisions = fleet.clusterIds().map((id) => this.source.cluster(id).revision);
    const acceptances = acceptancesIn(this.source);
    return this.lastView([fleet, acceptances, this.driftScan.changes(), ...revisions], () => {
      const groups = groupsOf(foundIn(this.driftScan));
      return { groups, ...listsOf(groups, acceptances, fleet), ruleProblems: ruleProblemsIn(this.driftScan) };
    });
  }
}
