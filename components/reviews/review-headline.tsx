import { nameItems } from "@/components/deletions/decision/coverage";
import { matchUrl } from "@/components/deletions/detail/item-notes";
import { combinePlans } from "@/components/deletions/plan/combined-plan";
import { Badge } from "@/components/ui/badge";
import { CappedList } from "@/components/ui/capped-list";
import { Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { Names } from "@/components/ui/names";
import { REVIEW_LOOKS, stateInReview } from "@/components/ui/status/item-looks";
import { halfApprovedLook } from "@/components/ui/status/looks";
import { StateBadges } from "@/components/ui/status/state-badges";
import { sentence, userName } from "@/components/ui/text/format";
import { Clock, Time } from "@/components/ui/time";
import { ChartMoves } from "@/components/upgrades/detail/chart-moves";
import { Installs } from "@/components/upgrades/forecast/installs";
import { Verdict } from "@/components/upgrades/forecast/verdict";
import { countsOf, groupBy, present } from "@/lib/base/collections";
import { httpsLink } from "@/lib/base/https-link";
import type { DeletionDetail, DeletionItem } from "@/lib/server/views/fleet";
import type { ReviewDetail } from "@/lib/server/views/reviews";

/** The whole address is shown, since the title could make any link look like the pull request. */
function PullRequest({ title, url, commit }: ReviewDetail) {
  const link = httpsLink(url);
  if (!title && !link && !commit) return null;
  return (
    <p className="wrap-anywhere">
      <span className="text-muted">As its sender says, which Holdfast has not checked:</span>{" "}
      {title && <span className="font-medium">“{title}” </span>}
      {link && (
        <a className="link" href={link} target="_blank" rel="noreferrer">
          {link.slice("https://".length)}
        </a>
      )}{" "}
      {commit && <span title={commit}>at commit {commit.slice(0, 7)}</span>}
    </p>
  );
}

function Approvals({ items, approvals }: DeletionDetail) {
  const states = items.map(stateInReview);
  const telling = states.filter((state) => state !== "harmless");
  const waiting = items.filter(({ ahead }) => ahead?.approval === "approved" && !ahead.page);
  const [until] = present(waiting.map(({ ahead }) => ahead?.until)).sort();
  const matches = [...groupBy(items, matchUrl)].flatMap(([url, group]) => (url ? { url, group } : []));
  return (
    <div role="status" aria-label="Approval" className="space-y-1 wrap-anywhere">
      <div className="flex flex-wrap items-center gap-2">
        <StateBadges counts={countsOf(telling.length > 0 ? telling : states)} looks={REVIEW_LOOKS} />
        {approvals && <Badge {...halfApprovedLook(approvals)} />}
        {until && (
          <span>
            The approval waits for the merge until <Clock at={until} />.
          </span>
        )}
      </div>
      {matches.length > 0 && (
        <CappedList values={matches} most={3} className="space-y-1">
          {({ url, group }) => (
            <li key={url}>
              The change to {nameItems(group)} has reached the gate.{" "}
              <Link className="link" href={url}>
                {group.every(({ ahead }) => ahead?.approval === "used") ? "See the receipt" : "See what it waits for"}
              </Link>
            </li>
          )}
        </CappedList>
      )}
    </div>
  );
}

/** Each bundle has a cause of its own. */
function Causes({ items }: { items: DeletionItem[] }) {
  const causes = items.flatMap(({ plans, risk }) => (risk === "routine" ? [] : (plans[0]?.cause ?? [])));
  const distinct = [...new Map(causes.map((cause) => [cause.key, cause])).values()];
  if (distinct.length === 0) return null;
  return (
    <CappedList values={distinct} most={3} className="max-w-3xl space-y-1 wrap-anywhere">
      {({ key, summary, remedy }) => (
        <li key={key}>
          {sentence(summary)} <span className="text-muted">{sentence(remedy)}</span>
        </li>
      )}
    </CappedList>
  );
}

export function ReviewHeadline({ review }: { review: ReviewDetail }) {
  const { change, by, at, gitRepos, installs } = review;
  const items = change?.items ?? [];
  return (
    <>
      <h1 className="sr-only">Review</h1>
      <Verdict report={{ ...review, impact: (change ?? combinePlans([])).impact }}>
        {change ? <Approvals {...change} /> : <p>Nothing here needs an approval.</p>}
        <PullRequest {...review} />
        <Causes items={items} />
        <ChartMoves items={items} />
        <Facts
          facts={{
            Installs: installs.length > 0 && <Installs installs={installs} />,
            GitRepos: <Names names={gitRepos} />,
            "Sent by": <span title={by}>{userName(by)}</span>,
            Planned: <Time at={at} />,
          }}
        />
      </Verdict>
    </>
  );
}
