import { groupBy } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import type { DriftFinding } from "@/lib/drift/release/finding";
import { remarksOn } from "@/lib/drift/rules/remarks";
import { DRIFT_STATES, type Remark, type RuleProblem } from "@/lib/drift/types";
import { bundleIdOf, type Fleet } from "@/lib/fleet/fleet";
import { refKey } from "@/lib/kube/object-keys";
import type { Checked } from "./cluster-scan";
import type { DriftScanPart } from "./drift-scan";

/** A finding with its place in the fleet. */
export interface Found {
  finding: DriftFinding;
  check: Checked;
  cluster: string;
  /** `NAMESPACE/NAME` */
  bundle: string;
}

const rank = ({ finding }: Found) => DRIFT_STATES.indexOf(finding.state);

const foundOn = lastValueOfEach<Found[]>();

/** By cluster. What a cluster's checks found is the same objects until they change. */
export const foundIn = (driftScan: DriftScanPart): Found[] =>
  driftScan.clusters().flatMap((cluster) => {
    const checked = cluster.checked();
    return foundOn(cluster, [checked], () =>
      checked.flatMap((check) =>
        check.findings.map((finding) => ({
          finding,
          check,
          cluster: cluster.id,
          bundle: bundleIdOf(check.deployment),
        })),
      ),
    );
  });

export const worstFirst = (a: Found, b: Found) =>
  rank(a) - rank(b) || a.bundle.localeCompare(b.bundle) || refKey(a.finding.ref).localeCompare(refKey(b.finding.ref));

export function remarksOf({ finding, check }: Found, fleet: Fleet): Remark[] {
  if (finding.isOutdated || finding.state === "unknown") return [];
  return remarksOn({
    deployment: check.deployment,
    fleet,
    ref: finding.ref,
    isFalseAlarm: finding.state === "false-alarm",
    isReported: Boolean(finding.fleetClaim) && finding.state !== "added",
    revision: check.revision,
  });
}

export interface BundleRuleProblem extends RuleProblem {
  /** `NAMESPACE/NAME` */
  bundle: string;
  clusterCount: number;
}

const rulingsOf = oncePer((checked: Checked[]) => ({
  faulty: checked.filter(({ ruleProblems }) => ruleProblems.length),
  read: new Set(checked.filter(({ objects }) => objects).map(({ deployment }) => bundleIdOf(deployment))),
}));

/** One entry for each faulty rule of a bundle. Clusters that were not read count only when none of its clusters was. */
export function ruleProblemsIn(driftScan: DriftScanPart): BundleRuleProblem[] {
  const clusters = driftScan.clusters().map((cluster) => rulingsOf(cluster.checked()));
  const faulty = clusters.flatMap((cluster) => cluster.faulty);
  return [...groupBy(faulty, ({ deployment }) => bundleIdOf(deployment))].flatMap(([bundle, all]) => {
    const read = clusters.some((cluster) => cluster.read.has(bundle)) ? all.filter(({ objects }) => objects) : all;
    const problems = groupBy(
      read.flatMap((check) => check.ruleProblems),
      ({ rule, problem }) => rule + problem,
    );
    return [...problems.values()].map((same) => ({ ...same[0], bundle, clusterCount: same.length }));
  });
}
