import { urls } from "@/components/navigation/urls";
import { Link } from "@/components/ui/link";
import { count } from "@/components/util/format";
import { unique } from "@/lib/collections";
import type { Status } from "@/lib/dashboard/views";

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
