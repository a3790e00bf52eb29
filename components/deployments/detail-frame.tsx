import { ChevronLeft, CloudOff, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { hasStatus } from "@/components/shell/api/request";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Placeholder } from "@/components/ui/placeholder";
import { deploymentLook } from "@/components/ui/status/looks";
import type { DeploymentState } from "@/lib/server/views/fleet";

interface Props<Answer> {
  /** "this bundle" */
  what: string;
  list: { label: string; href: string };
  query: { data?: Answer; error: Error | null; refetch: () => void };
  /** Where else to look when there is no such thing. */
  elsewhere?: ReactNode;
  children: (answer: Answer) => ReactNode;
}

/** The page of one bundle, cluster or deployment, in each state of its query. */
export function DetailFrame<Answer>({ what, list, query, elsewhere, children }: Props<Answer>) {
  const { data, error, refetch } = query;
  const isMissing = hasStatus(error, 404);
  return (
    <div className="space-y-4">
      <Link className="link inline-flex items-center" href={list.href}>
        <ChevronLeft className="size-4" />
        {list.label}
      </Link>
      {(isMissing || !data) && (
        <div className="card">
          {isMissing && (
            <Placeholder as="h1" icon={SearchX} title={`Could not find ${what}`}>
              <p>{error?.message}</p>
              {elsewhere}
            </Placeholder>
          )}
          {error && !isMissing && <Failed as="h1" what={what} message={error.message} onRetry={refetch} />}
          {!error && <Loading what={what} />}
        </div>
      )}
      {data && error && !isMissing && (
        <Callout role="status" tone="warning" icon={CloudOff} title="This may be out of date">
          {error.message}
        </Callout>
      )}
      {data && !isMissing && children(data)}
    </div>
  );
}

export function DetailHeader(props: { state: DeploymentState; title: ReactNode; children: ReactNode }) {
  return (
    <div className="space-y-2 wrap-anywhere">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <h1 className="text-2xl font-semibold tracking-tight">{props.title}</h1>
        <Badge {...deploymentLook(props.state)} />
      </div>
      {props.children}
    </div>
  );
}
