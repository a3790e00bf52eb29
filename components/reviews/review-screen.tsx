"use client";

import { GitPullRequestClosed } from "lucide-react";
import { AheadMinutes } from "@/components/deletions/decision/terms-ahead";
import { DeletionView } from "@/components/deletions/detail/deletion-view";
import { Stale } from "@/components/deletions/detail/stale";
import { PlannedAt } from "@/components/deletions/plan/storage-facts";
import { useSelection } from "@/components/deletions/selection/use-selection";
import { get, polled, useSteadyQuery } from "@/components/shell/api/queries";
import { hasStatus } from "@/components/shell/api/request";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Placeholder } from "@/components/ui/placeholder";
import { REVIEW, SubjectContext } from "@/components/ui/status/subject";
import type { DeletionDetail } from "@/lib/server/views/fleet";
import type { ReviewDetail } from "@/lib/server/views/reviews";
import { ReviewHeadline } from "./review-headline";

const WHAT = "this review";
/** No event tells that an approval has expired. */
const POLL_MS = 30_000;

function Decidable({ review, change }: { review: ReviewDetail; change: DeletionDetail }) {
  const selection = useSelection(change.items);
  return (
    <SubjectContext value={REVIEW}>
      <AheadMinutes value={review.aheadMinutes}>
        <PlannedAt value={review.at}>
          <DeletionView deletion={change} selection={selection} diffs={review.diffs}>
            <ReviewHeadline review={review} />
          </DeletionView>
        </PlannedAt>
      </AheadMinutes>
    </SubjectContext>
  );
}

export function ReviewScreen({ id }: { id: string }) {
  const { data, error, refetch } = useSteadyQuery({ ...get<ReviewDetail>(urls.review(id)), ...polled(POLL_MS) });
  if (hasStatus(error, 404)) {
    return (
      <div className="card">
        <Placeholder as="h1" icon={GitPullRequestClosed} title="This review is gone, or is not yours to see">
          <p>Old reviews are deleted. To make it anew, run the pull request's job again.</p>
          <Link className="link" href={urls.reviews()}>
            All reviews
          </Link>
        </Placeholder>
      </div>
    );
  }
  if (!data)
    return error ? <Failed as="h1" what={WHAT} message={error.message} onRetry={refetch} /> : <Loading what={WHAT} />;
  return (
    <div className="space-y-4">
      <Stale what={WHAT} error={error} />
      {data.change ? <Decidable review={data} change={data.change} /> : <ReviewHeadline review={data} />}
    </div>
  );
}
