import type { UseQueryResult } from "@tanstack/react-query";
import { CircleHelp, CloudOff, Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { useFreshness } from "@/components/shell/api/live-updates";
import { useStatus } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { unique } from "@/lib/base/collections";
import type { List } from "@/lib/server/views/fleet";
import { Link } from "../link";
import { Placeholder, type PlaceholderProps } from "../placeholder";
import { Strip } from "../strip";
import { count, listClusters } from "../text/format";
import { Time } from "../time";
import { Failed } from "./failed";
import { listStateOf } from "./list-state";
import { Loading } from "./loading";
import { NoMatch } from "./no-match";

export type Empty = Partial<PlaceholderProps> & { title: string };

export interface ListViewProps<Row> {
  /** Plural, in lower case. */
  noun: string;
  query: UseQueryResult<List<Row>>;
  empty: Empty | undefined;
  /** Set when the rows rest on reading the downstream clusters, so that an unread one leaves a gap. */
  needsClusters?: boolean;
  onClear?: () => void;
  children: (list: List<Row>) => ReactNode;
}

export function ListView<Row>({ noun, query, empty, needsClusters, onClear, children }: ListViewProps<Row>) {
  const freshness = useFreshness();
  const status = useStatus().data;
  const unread = needsClusters && status ? unique(status.unread.map(({ cluster }) => cluster)) : [];
  const { body, stale, partial } = listStateOf({
    list: query.data,
    failed: query.isError,
    freshness,
    unread: unread.length,
  });
  const problem = query.error?.message ?? freshness.message;
  return (
    <>
      {stale && (
        <Strip tone="warning" icon={CloudOff} title="Stale.">
          This list is from <Time at={freshness.since ?? new Date(query.dataUpdatedAt).toISOString()} />. {problem}
        </Strip>
      )}
      {partial && (
        <Strip tone="unknown" icon={CircleHelp} title="Partial.">
          <Link className="link" href={urls.clusters({ access: "unread" })}>
            {count(status?.unreadClusters ?? 0, "cluster")}
          </Link>{" "}
          could not be read in full ({listClusters(unread, 3, status?.unreadClusters)}), so something may be missing
          here.
        </Strip>
      )}
      {body === "loading" && <Loading what={noun} />}
      {body === "failed" && <Failed what={noun} message={problem} onRetry={query.refetch} />}
      {body === "nothing-yet" && empty && <Placeholder icon={Inbox} {...empty} />}
      {body === "none-found" && (
        <Placeholder icon={CircleHelp} tone="unknown" title={`No ${noun} in what could be read`}>
          That does not mean that there are none.
        </Placeholder>
      )}
      {body === "no-match" && <NoMatch noun={noun} onClear={onClear} />}
      {body === "rows" && query.data && children(query.data)}
    </>
  );
}
