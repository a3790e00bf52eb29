"use client";

import { CloudOff, History } from "lucide-react";
import { useFreshness } from "@/components/api/live-updates";
import { usePending, useSession } from "@/components/api/queries";
import { hasStatus } from "@/components/api/request";
import { Failed } from "@/components/list/failed";
import { Loading } from "@/components/list/loading";
import { urls } from "@/components/navigation/urls";
import { useSelection } from "@/components/selection/use-selection";
import { GUARDED, SubjectContext, useSubject } from "@/components/status/subject";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { Placeholder } from "@/components/ui/placeholder";
import type { DeletionDetail } from "@/lib/dashboard/views";
import { DeletionView } from "./deletion-view";

const NOT_YOURS =
  "If it is still pending, it reaches beyond your workspaces. Send this link to someone who sees them all.";

function Found({ deletion }: { deletion: DeletionDetail }) {
  const subject = useSubject();
  const selection = useSelection(deletion.items);
  return (
    <SubjectContext value={deletion.items[0]?.guarded ? GUARDED : subject}>
      <DeletionView deletion={deletion} selection={selection}>
        {null}
      </DeletionView>
    </SubjectContext>
  );
}

export function DeletionScreen({ id }: { id: string }) {
  const subject = useSubject();
  const what = `this ${subject.noun}`;
  const { data, error, refetch } = usePending(subject.url(id));
  const freshness = useFreshness();
  const isLimited = useSession().data?.seesAll === false;
  const missing = hasStatus(error, 404);

  if (data && !missing) {
    return (
      <div className="space-y-4">
        {error && (
          <Callout role="alert" tone="warning" icon={CloudOff} title="Stale: this plan could not be refreshed">
            <p>{error.message}</p>
          </Callout>
        )}
        <Found deletion={data} />
      </div>
    );
  }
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
          <Link className="link" href={subject.listUrl()}>
            Pending {subject.noun}s
          </Link>
        </p>
      </Placeholder>
    </div>
  );
}
