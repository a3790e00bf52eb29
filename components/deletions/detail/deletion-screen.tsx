"use client";

import { History } from "lucide-react";
import { useFreshness } from "@/components/shell/api/live-updates";
import { usePending, useSession } from "@/components/shell/api/queries";
import { hasStatus } from "@/components/shell/api/request";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Placeholder } from "@/components/ui/placeholder";
import {
  CLUSTER,
  GUARDED,
  INSTALL,
  type PageSubject,
  REQUEST,
  SubjectContext,
  useSubject,
} from "@/components/ui/status/subject";
import { ChartMoves } from "@/components/upgrades/detail/chart-moves";
import type { DeletionDetail, DeletionItem } from "@/lib/server/views/fleet";
import { isRequest } from "../decision/coverage";
import { type ReceiptQuery, useReceipt } from "../receipt/queries";
import { ReceiptHeadline } from "../receipt/receipt-headline";
import { ReceiptPanels } from "../receipt/receipt-panels";
import { RolloutPanel } from "../rollout/rollout-panel";
import { useSelection } from "../selection/use-selection";
import { DeletionView } from "./deletion-view";
import { Headline } from "./headline";
import { FromReviews, SharedMessage } from "./item-notes";
import { Remedy } from "./remedy";
import { Stale } from "./stale";

const NOT_YOURS =
  "If it is still pending, it concerns a workspace that you may not see. Send this link to someone who can see every workspace.";

const UNDECIDED = ["withdrawn", "passed"];
const NO_ITEMS: DeletionItem[] = [];

const unlessGone = <Answer,>({ data, error }: { data?: Answer; error: Error | null }) =>
  hasStatus(error, 404) ? undefined : data;

function subjectOf({ items }: DeletionDetail, listed: PageSubject) {
  if (items[0]?.guarded) return GUARDED;
  if (items.length > 0 && items.every(isRequest))
    return items.every(({ title }) => title.startsWith("Cluster ")) ? CLUSTER : REQUEST;
  const isInstall = ({ plans }: DeletionItem) => plans.some(({ cause }) => cause.isInstall);
  return items.length > 0 && items.every(isInstall) ? INSTALL : listed;
}

/** The selection lives here, so that it outlasts a time in which nothing is pending. */
function PendingAndReceipt({ deletion, query }: { deletion?: DeletionDetail; query: ReceiptQuery }) {
  const subject = useSubject();
  const selection = useSelection(deletion?.items ?? NO_ITEMS);
  const receipt = unlessGone(query);
  const panels = receipt && <ReceiptPanels receipt={receipt} query={query} />;
  const states = Object.keys(receipt?.states ?? {});
  const isDecided = states.some((state) => !UNDECIDED.includes(state));
  // While nothing has moved, the plan matters more to whoever decides next.
  const isMoving = states.some((state) => ![...UNDECIDED, "held", "deferred", "blocked"].includes(state));
  return deletion ? (
    <SubjectContext value={subjectOf(deletion, subject)}>
      <DeletionView
        deletion={deletion}
        selection={selection}
        before={
          <>
            <RolloutPanel deletion={deletion} />
            {isMoving && panels}
          </>
        }
        after={!isMoving && isDecided && panels}
      >
        <Headline deletion={deletion} as="h1" />
        <SharedMessage items={deletion.items} />
        <FromReviews items={deletion.items} />
        <ChartMoves items={selection.items} />
        <Remedy deletion={deletion} />
      </DeletionView>
    </SubjectContext>
  ) : (
    <>
      {receipt && <ReceiptHeadline receipt={receipt} />}
      {panels}
    </>
  );
}

export function DeletionScreen({ id }: { id: string }) {
  const subject = useSubject();
  const what = `this ${subject.noun}`;
  const pending = usePending(subject.url(id));
  const receipt = useReceipt(id);
  const freshness = useFreshness();
  const isLimited = useSession().data?.seesAll === false;
  const deletion = unlessGone(pending);
  const isOver = hasStatus(pending.error, 404);

  if (deletion || (isOver && unlessGone(receipt))) {
    return (
      <div className="space-y-4">
        <Stale what="this plan" error={pending.error} />
        {(isOver || !pending.error) && <Stale what="the receipt" error={receipt.error} />}
        <PendingAndReceipt deletion={deletion} query={receipt} />
      </div>
    );
  }
  const { error, refetch } = isOver ? receipt : pending;
  const missing = hasStatus(error, 404);
  // A server that has not read the fleet knows of no deletion, which does not mean that this one is over.
  if (!error || (missing && freshness.state === "loading")) return <Loading what={what} />;
  if (!missing || freshness.state === "failed") {
    return <Failed as="h1" what={what} message={missing ? freshness.message : error.message} onRetry={refetch} />;
  }
  return (
    <div className="card">
      <Placeholder
        as="h1"
        icon={History}
        title={
          isLimited
            ? `This ${subject.noun} is over, or is not yours to see`
            : `This ${subject.noun} is no longer pending`
        }
      >
        <p>{isLimited ? NOT_YOURS : subject.ended}</p>
        <p className="flex flex-wrap justify-center gap-x-4">
          <Link className="link" href={urls.history()}>
            See what happened in the history
          </Link>
          <Link className="link" href={urls.audit()}>
            Audit log
          </Link>
          <Link className="link" href={subject.listUrl()}>
            Pending {subject.noun}s
          </Link>
        </p>
      </Placeholder>
    </div>
  );
}
