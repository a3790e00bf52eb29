import type { PendingItem } from "@/lib/analysis/pending/items";
import { groupBy, present, someOf, unique } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import { DAY_MS } from "@/lib/base/time";
import { bundleIdOf } from "@/lib/fleet/fleet";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { Moment } from "@/lib/holds/deferral";
import type { Records } from "@/lib/holds/lookups";
import { ageOf } from "@/lib/holds/phases";
import type { Ahead, Hold } from "@/lib/holds/records";
import type { Review } from "@/lib/holds/reviews";
import { releaseName } from "@/lib/plan/headline";
import { worstRisk } from "@/lib/plan/impact";
import type { InboxRow } from "../../views/inbox";
import { aheadView } from "../ahead-view";

/** Which reviews wait for an approval. Nothing tells Holdfast that a pull request was closed, so it goes by what it sees. */

const WAITS_DAYS = 7;
const MINUTE_MS = 60_000;

/** Those of the last week, less each that a later review of the same pull request has replaced. */
export function recentReviews(reviews: Review[], now: number): Review[] {
  const recent = reviews
    .filter(({ spec }) => ageOf(spec.at, now) < WAITS_DAYS * DAY_MS)
    .sort((a, b) => b.spec.at.localeCompare(a.spec.at));
  // Anyone who may review can name any address, so only its own sender replaces a review.
  const requestOf = ({ metadata, spec }: Review) =>
    spec.url ? JSON.stringify([spec.url, spec.by, spec.gitRepos]) : metadata.name;
  return [...groupBy(recent, requestOf).values()].map(([newest]) => newest);
}

const byBundle = oncePer((deployments: BundleDeployment[]) => new Map(deployments.map((it) => [bundleIdOf(it), it])));
const byUid = oncePer((holds: Hold[]) => new Map(holds.map((hold) => [hold.spec.target.uid, hold])));

/** Once this change or another has reached the deployment, it is too late to approve ahead. */
function isOvertaken({ about, cluster, bundle, uid }: Ahead, sentAt: string, { fleet, records }: Moment) {
  if (byBundle(fleet.deploymentsOn(cluster)).get(bundle)?.metadata.uid !== uid) return true;
  const status = byUid(about === "upgrade" ? records.upgrades : records.holds).get(uid ?? "")?.status;
  return status !== undefined && status.phase !== "Withdrawn" && status.heldAt >= sentAt;
}

function unapproved(items: PendingItem[], records: Records, now: number) {
  return items.flatMap((item) => {
    const { state, ahead, approvals, actions } = aheadView(item, records, now);
    const canBeApproved = actions.some(({ verdict, unavailable }) => verdict === "approve" && !unavailable);
    return state === "held" && canBeApproved && ahead.approval !== "withdrawn" ? { item, approvals } : [];
  });
}

const lastUnapproved = lastValueOfEach<ReturnType<typeof unapproved>>();

/** Absent when none of its items waits. */
export function reviewRow(
  { metadata: { name }, spec }: Review,
  items: PendingItem[],
  moment: Moment & { holdsUpgrades: boolean },
): InboxRow | undefined {
  const { records, now, holdsUpgrades } = moment;
  const waiting = lastUnapproved(items, [records, Math.floor(now / MINUTE_MS)], () =>
    unapproved(items, records, now),
  ).filter(
    ({ item: { ahead } }) =>
      ahead && (holdsUpgrades || ahead.about === "deletion") && !isOvertaken(ahead, spec.at, moment),
  );
  if (!waiting.length) return undefined;
  const plans = waiting.flatMap(({ item }) => item.plans);
  const clusters = unique(plans.map(({ cluster }) => cluster)).sort();
  const releases = present(unique(plans.map(releaseName)));
  const begun = present(waiting.map(({ approvals }) => approvals?.given[0] && approvals));
  const [half] = begun;
  return {
    id: `review/${name}`,
    kind: "review",
    subject: name,
    state: half ? "half-approved" : "needs-approval",
    risk: worstRisk(plans),
    headline: spec.headline,
    cause: `For ${someOf(spec.gitRepos)}${spec.title ? `, sent with the title “${spec.title}”` : ""}`,
    ...{ releases, releaseCount: releases.length, clusters, clusterCount: clusters.length },
    approvals: half && { given: half.given.length, needed: half.needed, items: begun.length },
    since: spec.at,
  };
}
