import { usePathname } from "next/navigation";
import { Link } from "./link";
import { formatNumber } from "./text/format";

interface Tab {
  label: string;
  href: string;
  count?: number;
}

/** Each tab is a page, so that it has a URL and a title. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  const path = usePathname();
  return (
    <nav aria-label={label} className="flex flex-wrap gap-x-2 border-b sm:gap-x-4">
      {tabs.map(({ label, href, count }) => (
        <Link
          key={label}
          href={href}
          aria-current={href.split("?")[0] === path ? "page" : undefined}
          className="-mb-px flex h-9 items-center gap-1 border-b-2 border-transparent px-0.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:text-ink"
        >
          {label}{" "}
          {count !== undefined && (
            <span className="rounded-full bg-line px-1.5 text-xs tabular-nums">{formatNumber(count)}</span>
          )}
        </Link>
      ))}
    </nav>
  );
}
