import type { PendingItem } from "@/lib/analysis/pending/items";
import { withPromisedUndo } from "@/lib/analysis/pending/recovery-terms";
import type { ReviewedChange, ReviewReport, ReviewRequest } from "@/lib/analysis/review/types";
import { present, unique } from "@/lib/base/collections";
import { httpsLink } from "@/lib/base/https-link";
import { DAY_MS, nowText } from "@/lib/base/time";
import { holdsUpgrades, policiesIn, recordsIn } from "@/lib/cluster/gate-records";
import type { Guards } from "@/lib/cluster/guards";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { Source } from "@/lib/cluster/source";
import type { Fleet } from "@/lib/fleet/fleet";
import { GIT_REPOS, type GitRepo } from "@/lib/fleet/types";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { REVIEW_PREFIX } from "@/lib/holds/constants";
import { ageOf } from "@/lib/holds/phases";
import { PLAN_SETS, planSet, plansIn } from "@/lib/holds/records";
import { REVIEWS, type Review } from "@/lib/holds/reviews";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { maskedShapes } from "@/lib/masking/text";
import { digest, fingerprint } from "@/lib/plan/coverage";
import { workspacesOfPlan } from "../concerns";

/** Stores reviews, and reads them back as items that can be decided. */

/** A token in a CI job can send any number, and etcd is small. */
const MOST_REVIEWS = 100;
const KEPT_DAYS = 30;

export interface ReviewContents extends Pick<ReviewReport, "installs" | "unknowns" | "notes" | "unread" | "diffs"> {
  changes: ReviewedChange[];
}

/** The same content against the same releases is one review, so that its approvals outlast a rebase or another run. */
function nameOf(fleet: Fleet, gitRepos: string[], { changes, unknowns }: ReviewContents) {
  const parts = changes.map(({ plans, ...change }) => {
    const deployment = fleet.deploymentsOn(change.cluster).find(({ metadata }) => metadata.uid === change.uid);
    const undo = plans.flatMap(({ objects }) => objects.map((object) => object.undo?.isPossible));
    return JSON.stringify([change, fingerprint(plans), undo, deployment?.status?.release]);
  });
  return (
    REVIEW_PREFIX +
    digest([gitRepos.map((id) => [id, fleet.find(GIT_REPOS, id)?.metadata.generation]), parts.sort(), unknowns], 16)
  );
}

async function deleteOld({ client }: LiveSource, needed: Set<string | undefined>) {
  const all = (await client.list(REVIEWS)).sort((a, b) => b.spec.at.localeCompare(a.spec.at));
  const old = all.filter(({ spec }, at) => at >= MOST_REVIEWS || ageOf(spec.at, Date.now()) > KEPT_DAYS * DAY_MS);
  for (const { metadata } of old.filter(({ metadata }) => !needed.has(metadata.name)))
    await client.delete(REVIEWS, metadata).catch(ignoring(404));
}

const stateOf = (repo: GitRepo | undefined) => ({
  commit: repo?.status?.commit,
  generation: repo?.metadata.generation,
});

/** Gives its name, or nothing when it is too large. */
export async function storeReview(
  source: LiveSource,
  { request, by }: { request: ReviewRequest; by: string },
  { report, changes }: { report: ReviewReport; changes: ReviewedChange[] },
) {
  const [{ client }, fleet] = [source, source.fleet()];
  const { headline, risk, installs, unknowns, notes, unread, diffs } = report;
  const contents = { installs, unknowns, notes, unread, diffs, changes };
  const gitRepos = request.gitRepos.map(({ id }) => id).sort();
  const name = nameOf(fleet, gitRepos, contents);
  const set = planSet({ name }, fingerprint(report.plans), contents);
  if (!set) return undefined;
  const reached = changes.flatMap(({ cluster, plans }) => [
    workspaceOf(cluster),
    ...plans.flatMap((plan) => workspacesOfPlan(fleet, plan)),
  ]);
  const spec: Review["spec"] = {
    ...{ by, at: nowText(), headline, risk, gitRepos },
    workspaces: unique([...gitRepos.map(workspaceOf), ...reached]).sort(),
    clusterCount: unique(changes.map(({ cluster }) => cluster)).length,
    reposBefore: Object.fromEntries(gitRepos.map((id) => [id, stateOf(fleet.find(GIT_REPOS, id))])),
    notes: request.notes?.map(maskedShapes),
    commit: request.commit,
    title: request.title && maskedShapes(request.title),
    url: httpsLink(request.url && maskedShapes(request.url)),
  };
  const { apiVersion, kind } = REVIEWS;
  const { uid = "" } = (await client.apply(REVIEWS, { apiVersion, kind, metadata: { name }, spec })).metadata;
  const metadata = { name, ownerReferences: [{ apiVersion, kind, name, uid }] };
  await client.create(PLAN_SETS, { ...set, metadata }).catch(ignoring(409));
  // An approval can be withdrawn only on its review's page.
  const approved = recordsIn(source).decisions.filter(({ spec }) => ageOf(spec.until ?? "", Date.now()) < 0);
  await deleteOld(source, new Set(approved.map(({ spec }) => spec.review)));
  return name;
}

export interface StoredReview {
  review: Review;
  contents: ReviewContents;
}

export async function readReview(client: KubeClient, name: string): Promise<StoredReview | undefined> {
  if (!/^review-[0-9a-f]{16}$/.test(name)) return undefined;
  const [review, set] = await Promise.all([client.find(REVIEWS, { name }), client.find(PLAN_SETS, { name })]);
  return review && set && { review, contents: plansIn<ReviewContents>(set) };
}

export const reviewNameIn = (itemId: string) => itemId.split(".")[0] ?? "";

/** A first install that touches nothing has no plan, and needs no approval. */
export function itemsOf({ review, contents }: StoredReview, source: Source, guards?: Guards): PendingItem[] {
  const { name } = review.metadata;
  const policies = policiesIn(source);
  return present(
    contents.changes.map(({ plans, ...change }) => {
      const [first] = plans;
      const ahead = { ...change, repoBefore: review.spec.reposBefore[change.gitRepo] };
      const id = `${name}.${digest([change.about, change.cluster, change.bundle], 12)}`;
      const willBeHeld = change.about === "deletion" || holdsUpgrades(source);
      const item = first && { id, cause: first.cause, ahead, review: name, uninstalls: [], plans };
      return item && withPromisedUndo(item, { source, policies, guards, willBeHeld });
    }),
  );
}
