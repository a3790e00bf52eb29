"use client";

import { GitPullRequest } from "lucide-react";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Command } from "@/components/ui/command";
import { Link } from "@/components/ui/link";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { Names } from "@/components/ui/names";
import { Page } from "@/components/ui/page";
import { REVIEW_LOOKS } from "@/components/ui/status/item-looks";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { userName } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { ReviewRow } from "@/lib/server/views/reviews";

/** No event tells of a new review. */
const POLL_MS = 10_000;

const FILTERS = [{ param: "risk", label: "Risk", options: optionsOf(RISK_LOOKS) }];

/** A row does not say whether the approval is of all its changes, or the first of two. */
const APPROVAL_LOOKS = { ...REVIEW_LOOKS, approved: { ...REVIEW_LOOKS.approved, label: "Has an approval" } };

const COLUMNS: Column<ReviewRow>[] = [
  { heading: "Risk", className: "w-px", cell: ({ risk }) => <Badge {...RISK_LOOKS[risk]} /> },
  {
    heading: "Review",
    className: "w-2/5 min-w-56 wrap-anywhere",
    cell: ({ id, headline, title }) => (
      <TwoLines below={title && `Sent with the title “${title}”`}>
        <Link href={urls.review(id)} className="row-link">
          {headline}
        </Link>
      </TwoLines>
    ),
  },
  {
    heading: "Approval",
    cell: ({ approval }) =>
      approval ? <Badge {...APPROVAL_LOOKS[approval]} /> : <span className="text-muted">None</span>,
  },
  {
    heading: "GitRepos",
    className: "min-w-32 wrap-anywhere",
    cell: ({ gitRepos, commit }) => (
      <TwoLines below={commit && `Commit ${commit.slice(0, 7)}`}>
        <Names names={gitRepos} />
      </TwoLines>
    ),
  },
  {
    heading: "Sent",
    className: "text-muted wrap-anywhere",
    cell: ({ at, by }) => (
      <TwoLines below={<span title={by}>by {userName(by)}</span>}>
        <Time at={at} />
      </TwoLines>
    ),
  },
];

function HowToMakeOne() {
  return (
    <>
      <p>
        Run this in a checkout, or in a pull request's CI job, with a token in <code>HOLDFAST_TOKEN</code>. Its plans
        then appear here, and can be approved before the merge.
      </p>
      <div className="text-left text-ink">
        <Command label="Review command" text={`holdfast review --server ${location.origin}`} />
      </div>
    </>
  );
}

export function ReviewsScreen() {
  return (
    <Page title="Reviews" lead="What merging a pull request would do, newest first.">
      <SearchableList
        noun="reviews"
        url={urls.reviews}
        columns={COLUMNS}
        filters={FILTERS}
        pollMs={POLL_MS}
        empty={{ icon: GitPullRequest, title: "No reviews yet", children: <HowToMakeOne /> }}
      />
    </Page>
  );
}
