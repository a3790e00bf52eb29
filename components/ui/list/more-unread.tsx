import { urls } from "@/components/shell/navigation/urls";
import { unique } from "@/lib/base/collections";
import type { Status } from "@/lib/server/views/fleet";
import { Link } from "../link";
import { count } from "../text/format";

/** The server gives reasons for only some of many unread clusters. */
export function MoreUnread({ of, className }: { of: Pick<Status, "unread" | "unreadClusters">; className?: string }) {
  if (unique(of.unread.map(({ cluster }) => cluster)).length === of.unreadClusters) return null;
  return (
    <p className={className}>
      <Link className="link" href={urls.clusters({ access: "unread" })}>
        {count(of.unreadClusters, "cluster")} in all
      </Link>
    </p>
  );
}
