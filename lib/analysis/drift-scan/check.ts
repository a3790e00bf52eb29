import { setImmediate } from "node:timers/promises";
import { counted } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { Seen } from "@/lib/cluster/deployed/deployed-watch";
import type { ObjectReader } from "@/lib/cluster/object-reader";
import type { Source } from "@/lib/cluster/source";
import { baselineOf, type DriftBaseline, wasDeployed } from "@/lib/drift/release/baseline";
import { OUTDATED } from "@/lib/drift/release/false-alarm";
import {
  claimOf,
  type DeployedObjectPair,
  type DriftFinding,
  reportedRef,
  reportKey,
  rulingOf,
} from "@/lib/drift/release/finding";
import { findingFromStatus } from "@/lib/drift/release/from-status";
import { ruleProblems } from "@/lib/drift/rules/problems";
import { readRules } from "@/lib/drift/rules/rule";
import { nearMisses } from "@/lib/drift/rules/target-problems";
import { withoutServerFields } from "@/lib/drift/server-fields";
import type { RuleProblem } from "@/lib/drift/types";
import { agentOf, staleSince } from "@/lib/fleet/agent";
import { releaseOf, reportedRelease, reportedRevision } from "@/lib/fleet/release-name";
import { type BundleDeployment, HASH_LABEL, type ModifiedResource } from "@/lib/fleet/types";
import { partsOf } from "@/lib/helm/manifest";
import { parsedPart } from "@/lib/helm/parsed-manifests";
import { decodeRevisions, type ReleaseRecord } from "@/lib/helm/release";
import { KubeError } from "@/lib/kube/errors";
import { addressText } from "@/lib/kube/object";
import { refKey } from "@/lib/kube/object-keys";
import { Masker } from "@/lib/masking/masker";
import { readReleaseSecrets } from "./history";
import { type Inspected, Inspection, type Refs } from "./inspect";

/** What one look at one deployment found. It holds no secret value. */
export interface DriftCheck {
  findings: DriftFinding[];
  ruleProblems: RuleProblem[];
  /** How many objects were compared. */
  objects: number;
  /** `NAMESPACE/NAME` */
  release?: string;
  revision?: number;
  /** Why all or part of it could not be checked. */
  problem?: string;
}

export interface CheckOutcome extends DriftCheck {
  /** Absent when no object was read. */
  seen?: Seen;
  /** A request failed, so the same check may find more another time. */
  hasFailed?: boolean;
  /** Some finding was made without its kind's schema, which may come later. */
  lacksSchema?: boolean;
}

/** An earlier check, and the objects that have changed since. */
export interface Update {
  earlier: DriftCheck;
  refs: Refs;
}

/** Whether an ignore rule works depends on all the objects that it names, so a change to one of them takes a whole check. */
export function isNamedByRule(subject: DeployedObjectPair, refs: Refs) {
  const { rules, version } = rulingOf(subject);
  return readRules(rules).some(
    (rule) => nearMisses(rule, { refs: [...refs.values()], isWholeBundle: false, version }).length,
  );
}

export function checkFromStatus(subject: DeployedObjectPair): DriftCheck {
  const { deployment, agentVersion: version } = subject;
  const release = reportedRelease(deployment);
  return {
    findings: (deployment.status?.modifiedStatus ?? []).map((report) => findingFromStatus(subject, report)),
    ruleProblems: ruleProblems(rulingOf(subject).rules, [], { isWholeBundle: false, version }),
    objects: 0,
    release: release && addressText(release),
    revision: reportedRevision(deployment),
  };
}

export function subjectOf(source: Source, deployment: BundleDeployment): DeployedObjectPair {
  const fleet = source.fleet();
  const cluster = fleet.clusterOf(deployment);
  const { version } = agentOf(
    cluster,
    source.cluster(fleet.clusterIdOf(deployment)).installed?.agents ?? [],
    fleet.version,
  );
  return { deployment, agentVersion: version, staleSince: staleSince(cluster, source.now()) };
}

/** Gives nothing for a deployment that was never installed, and throws when its release is no measure. */
export async function readBaseline(reader: ObjectReader, deployment: BundleDeployment) {
  const reported = reportedRelease(deployment);
  const release = reported ?? releaseOf(deployment);
  const { records, corrupt } = decodeRevisions(await reader.revisions(release));
  const [newest] = records;
  const spoiled = corrupt.find(
    ({ revision }) => revision >= Math.min(reportedRevision(deployment) ?? Infinity, newest?.version ?? 0),
  );
  if (spoiled) throw new Error(spoiled.problem);
  if (!newest && !reported && !deployment.status?.appliedDeploymentID) return undefined;
  if (!newest)
    throw new Error(
      `Fleet reports it as applied, and the cluster has no record of the release ${addressText(release)}`,
    );
  if (newest.info.status.startsWith("uninstall"))
    throw new Error(`The release ${addressText(release)} is ${newest.info.status}`);
  // A chart's CRDs take seconds to parse, and pages must be answered meanwhile.
  for (const part of records.flatMap(({ manifest }) => partsOf(manifest))) await setImmediate(parsedPart(part));
  return { records, baseline: baselineOf(records, reportedRevision(deployment)) };
}

function masked(masker: Masker, { ref, isHook, report, differences, judgements, ...sides }: Inspected): DriftFinding[] {
  const [desired, live] = masker.objects(sides.desired, withoutServerFields(sides.live), differences);
  const facts = { ref, differences, desired, live, liveKnown: sides.isSeen, isHook, fleetClaim: claimOf(report) };
  return judgements.map((judgement) => ({ ...judgement, ...facts }));
}

/** Fleet reports an object that is neither in the release nor among those with its label. */
async function stray(
  reader: ObjectReader,
  subject: DeployedObjectPair,
  report: ModifiedResource,
): Promise<DriftFinding> {
  const ref = reportedRef(report);
  const { doubt, live } = await reader.look(ref, { namespace: ref.namespace ?? "default", name: ref.name });
  const fromStatus = findingFromStatus(subject, report);
  return doubt || live?.metadata.labels?.[HASH_LABEL]
    ? fromStatus
    : { ...OUTDATED, ref, differences: [], liveKnown: true, isHook: false, fleetClaim: claimOf(report) };
}

function gapIn({ unreadable, record }: DriftBaseline, release: string) {
  if (unreadable) return `${counted(unreadable, "document")} of the release ${release} could not be parsed`;
  return wasDeployed(record)
    ? undefined
    : `The release ${release} is ${record.info.status} and was never deployed in full, so what it lacks is not listed`;
}

async function checkRelease(
  reader: ObjectReader,
  subject: DeployedObjectPair,
  { records, baseline }: { records: ReleaseRecord[]; baseline: DriftBaseline },
  update?: Update,
): Promise<CheckOutcome> {
  const { deployment, agentVersion } = subject;
  const inspection = new Inspection(reader, subject, baseline);
  const inspected = await inspection.all(update?.refs);
  const renewed = new Set([...(update?.refs.keys() ?? []), ...inspected.map(({ ref }) => refKey(ref))]);
  const kept = update?.earlier.findings.filter(({ ref }) => !renewed.has(refKey(ref))) ?? [];
  const notable = inspected.filter(({ judgements }) => judgements.length);
  const namespaces = [...kept, ...notable].map(({ ref }) => ref.namespace);
  const masker = new Masker(
    notable.length ? [await readReleaseSecrets(reader, records, [deployment], namespaces)] : [],
  );
  const findings = notable.flatMap((one) =>
    !one.isSeen && one.report ? findingFromStatus(subject, one.report) : masked(masker, one),
  );
  const explained = new Set(inspected.map(({ report }) => report));
  const strays = (deployment.status?.modifiedStatus ?? []).filter(
    (report) => !explained.has(report) && (!update || renewed.has(reportKey(report))),
  );
  for (const report of strays)
    findings.push(baseline.unreadable ? findingFromStatus(subject, report) : await stray(reader, subject, report));
  const { namespace, name, version } = baseline.record;
  const release = addressText({ namespace: namespace ?? undefined, name });
  const objects = inspected.flatMap(({ desired, live }) => (desired ? [{ desired, live }] : []));
  return {
    findings: [...kept, ...findings],
    ruleProblems:
      update?.earlier.ruleProblems ??
      ruleProblems(rulingOf(subject).rules, objects, { isWholeBundle: !baseline.unreadable, version: agentVersion }),
    objects: update?.earlier.objects ?? inspected.filter(({ desired, isSeen }) => desired && isSeen).length,
    release,
    revision: version,
    problem: gapIn(baseline, release),
    seen: await inspection.seen(inspected, !update),
    hasFailed:
      inspected.some(({ isSeen }) => !isSeen) || (!baseline.unreadable && findings.some((it) => !it.liveKnown)),
    lacksSchema: notable.some(({ lacksSchema }) => lacksSchema),
  };
}

/** Never rejects. Where the release cannot be checked, Fleet's status is all there is. */
export async function checkDeployment(
  reader: ObjectReader,
  subject: DeployedObjectPair,
  update?: Update,
): Promise<CheckOutcome> {
  const { deployment } = subject;
  try {
    const release = await readBaseline(reader, deployment);
    if (!release) return checkFromStatus(subject);
    const isSameMeasure = release.baseline.record.version === update?.earlier.revision;
    return await checkRelease(reader, subject, release, isSameMeasure ? update : undefined);
  } catch (error) {
    const problem = `The bundle ${deployment.metadata.name} was not checked: ${messageOf(error)}`;
    return { ...checkFromStatus(subject), problem, hasFailed: error instanceof KubeError };
  }
}
