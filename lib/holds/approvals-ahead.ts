import { unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import { bundleIdOf, type Fleet } from "@/lib/fleet/fleet";
import { stagedVersion } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment, GIT_REPOS, LABEL } from "@/lib/fleet/types";
import { isTerminating } from "@/lib/kube/object";
import { digest } from "@/lib/plan/coverage";
import { holdsOn, refTo } from "./ancestors";
import type { Moment } from "./deferral";
import { aheadById, itemsAhead, keyOf, withdrawalsOf } from "./items-ahead";
import { decisionKey, heldDeployment, heldObject, isForDeployment, type Records } from "./lookups";
import { ageOf, hasBegun, wentThroughAt } from "./phases";
import { type Ahead, type DecidedItem, type Decision, type Hold, isOpen, kindOf } from "./records";
import type { Decided } from "./state";

/** Approvals that were given before there was a hold: on a review, or on what Fleet has staged. All pure. */

const keyOfHold = (hold: Hold, deployment: BundleDeployment, fleet: Fleet) =>
  keyOf({
    about: kindOf(hold) === "upgrade" ? "upgrade" : "deletion",
    cluster: fleet.clusterIdOf(deployment),
    bundle: bundleIdOf(deployment),
  });

const holdsByUid = oncePer((holds: Hold[]) => new Map(holds.map((hold) => [hold.spec.target.uid, hold])));

/** Once a change to the deployment has gone through, for whatever reason, no earlier approval is left for the next. */
function isEnded(id: string, { sequence, at }: Decided, records: Records) {
  const { about, uid = "" } = aheadById(records.decisions).get(id) ?? {};
  const hold = holdsByUid(about === "upgrade" ? records.upgrades : records.holds).get(uid);
  const isSpent = hold && (wentThroughAt(hold.status) ?? "") > at;
  return isSpent || withdrawalsOf(id, records.decisions).some(({ spec }) => spec.sequence > sequence);
}

/** Each user's latest approval of this item, newest first, unless it has expired, is spent or has been withdrawn. */
export function standingApprovals(id: DecidedItem["id"], records: Records, now: number): Decision[] {
  const live = (records.about.get(decisionKey(id, 0)) ?? [])
    .filter(({ spec }) => spec.verdict === "approve" && ageOf(spec.until ?? "", now) < 0)
    .filter(({ spec }) => !isEnded(id, spec, records))
    .reverse();
  return live.filter(({ spec }, at) => live.findIndex((one) => one.spec.by === spec.by) === at);
}

/** In any episode: a change that is reverted and pushed again must not get round a block. */
function isOpposedSince({ metadata, status }: Hold, sequence: number, { about }: Records) {
  const opposes = (episode: number) =>
    about
      .get(decisionKey(metadata.name, episode))
      ?.some(({ spec }) => spec.verdict !== "approve" && (spec.sequence > sequence || episode === status.episode));
  return Array.from({ length: status.episode }, (_, at) => at + 1).some(opposes);
}

const CAUSES_IN_GIT = ["pruned", "targets-changed", "selector-unmet", "untargeted", "do-not-deploy"];

/** What can be told without reading the Bundles' contents. */
function isAbout(ahead: Ahead, hold: Hold, deployment: BundleDeployment, fleet: Fleet) {
  if (ahead.version) return ahead.version === hold.status.upgrade?.target;
  const repo = fleet.find(GIT_REPOS, ahead.gitRepo ?? "");
  if (!repo || isTerminating(repo)) return false;
  // A deletion has no content of its own, so it must come of a new commit, and of no edit of the GitRepo or by hand.
  const isOfMerge =
    repo.status?.commit !== ahead.repoBefore?.commit && repo.metadata.generation === ahead.repoBefore?.generation;
  if (ahead.about === "deletion") return isOfMerge && CAUSES_IN_GIT.includes(hold.status.cause?.code ?? "");
  // Or the Bundle has moved on from what is staged.
  return deployment.metadata.labels?.[LABEL.commit] === fleet.bundleOf(deployment)?.metadata.labels?.[LABEL.commit];
}

export interface Candidate {
  id: string;
  ahead: Ahead;
  approvals: Decision[];
  /** On what Fleet had staged. Unlike the withdrawal of a review's approval, it also stops what needs none. */
  block?: Decision;
}

/** The approvals ahead that this hold could use, if the content and the plan are as they were shown. */
export function candidatesFor(hold: Hold, { fleet, records, now }: Moment): Candidate[] {
  const index = itemsAhead(records.decisions);
  const { status, spec } = hold;
  const deployment = index.size ? heldDeployment(fleet, hold) : undefined;
  if (!deployment) return [];
  const items = index.get(keyOfHold(hold, deployment, fleet)) ?? [];
  // The record of an install's approval goes with its deployment, so a deletion since must end it.
  const isFirstInstallSince = (at: string) =>
    !status.upgrade?.from &&
    !holdsOn(records.holds, refTo(BUNDLE_DEPLOYMENTS, deployment.metadata)).some((one) => one.status.heldAt > at);
  const newestStaged = items.find(({ ahead }) => ahead.version && ahead.version === status.upgrade?.target)?.id;
  return unique(items.map(({ id }) => id)).flatMap((id): Candidate | Candidate[] => {
    const { ahead } = items.find((item) => item.id === id) as (typeof items)[number];
    const approvals = standingApprovals(id, records, now).filter((it) => it.spec.sequence > (status.lapsed ?? 0));
    const block = records.about.get(decisionKey(id, 0))?.at(-1);
    if (block?.spec.verdict === "block" && ahead.uid === spec.target.uid && ahead.version === status.upgrade?.target)
      return id === newestStaged && status.ahead?.item !== id && !status.usedAhead?.includes(id)
        ? { id, ahead, approvals, block }
        : [];
    const oldest = approvals.at(-1)?.spec;
    if (!oldest || status.ahead || status.usedAhead?.includes(id) || isOpposedSince(hold, oldest.sequence, records))
      return [];
    const isSameDeployment = ahead.uid ? ahead.uid === spec.target.uid : isFirstInstallSince(oldest.at);
    return isSameDeployment && isAbout(ahead, hold, deployment, fleet) ? { id, ahead, approvals } : [];
  });
}

/** Names what Fleet has staged for a deployment, for as long as that is not deployed. */
export const stagedItemId = (deployment: BundleDeployment) =>
  `staged-${digest([deployment.metadata.uid, stagedVersion(deployment), deployment.status?.release])}`;

/** The open holds that have matched one of these items, or that could at any moment. */
export function heldAhead(items: DecidedItem[], holds: Hold[], fleet: Fleet): Hold[] {
  const ids = new Set(items.map(({ id }) => id));
  const keys = new Set(items.flatMap(({ ahead }) => (ahead ? keyOf(ahead) : [])));
  const versions = new Set(items.map(({ ahead }) => `${ahead?.uid} ${ahead?.version}`));
  const couldMatch = (hold: Hold) => {
    const deployment: BundleDeployment | undefined = heldObject(fleet, hold);
    // This watch may not have a first install yet.
    return isOpen(hold) && !hasBegun(hold.status) && (!deployment || keys.has(keyOfHold(hold, deployment, fleet)));
  };
  const isStaged = ({ spec, status }: Hold) =>
    status.phase !== "Withdrawn" && versions.has(`${spec.target.uid} ${status.upgrade?.target ?? ""}`);
  const hasMatched = ({ status }: Hold) => status.phase !== "Withdrawn" && ids.has(status.ahead?.item ?? "");
  return holds.filter((hold) => isForDeployment(hold) && (hasMatched(hold) || isStaged(hold) || couldMatch(hold)));
}
