import { usePathname } from "next/navigation";
import { Link } from "@/components/ui/link";
import { formatNumber } from "@/components/ui/text/format";
import { useInbox } from "../api/queries";
import { NavMenu } from "./nav-menu";
import { isAt, NAVIGATION } from "./pages";
import { urls } from "./urls";

const ENTRY =
  "flex h-10 items-center gap-1 border-y-2 border-transparent font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-b-ink aria-[current]:text-ink aria-expanded:text-ink max-sm:outline-offset-2 sm:px-1.5 lg:h-12";
const COUNT = "rounded-full px-1.5 text-xs tabular-nums";

export function MainNav() {
  const path = usePathname();
  return (
    <nav aria-label="Main" className="max-lg:order-last max-lg:w-full">
      <ul className="relative flex flex-wrap max-sm:justify-between sm:gap-x-2">
        {NAVIGATION.map((entry) =>
          "pages" in entry ? (
            <NavMenu key={entry.label} group={entry} path={path} className={ENTRY} />
          ) : (
            <li key={entry.label}>
              <Link href={entry.href} aria-current={isAt(entry, path) ? "page" : undefined} className={ENTRY}>
                {entry.label} {entry.href === urls.inbox() && <InboxCount />}
              </Link>
            </li>
          ),
        )}
      </ul>
    </nav>
  );
}

/** It comes of the inbox's own answer, so the two cannot differ. With no mark at all, nothing waits. */
function InboxCount() {
  const { data, errorUpdatedAt, dataUpdatedAt } = useInbox();
  if (data?.total)
    return (
      <span data-tone="deletion" className={`${COUNT} bg-tone text-surface`}>
        {formatNumber(data.total)}
        <span className="sr-only"> to decide</span>
      </span>
    );
  if (errorUpdatedAt <= dataUpdatedAt && (!data || data.isComplete)) return null;
  return (
    <span data-tone="unknown" title="Not everything could be read" className={`${COUNT} toned text-tone`}>
      <span aria-hidden>?</span>
      <span className="sr-only">not fully read</span>
    </span>
  );
}
