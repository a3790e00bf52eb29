import { usePathname } from "next/navigation";
import { Link } from "@/components/ui/link";
import type { Status } from "@/lib/server/views/fleet";
import { useStatus } from "./api/queries";
import { urls } from "./navigation/urls";

const PAGES: { label: string; href: string; count?: keyof Status["counts"] }[] = [
  { label: "Overview", href: urls.overview },
  { label: "Deletions", href: urls.deletions(), count: "needDecision" },
  { label: "Upgrades", href: urls.upgrades(), count: "upgradesNeedDecision" },
  { label: "Reviews", href: urls.reviews() },
  { label: "Recovery", href: urls.recovery() },
  { label: "Drift", href: urls.drift() },
  { label: "Guard", href: urls.guard() },
  { label: "Releases", href: urls.releases() },
  { label: "Bundles", href: urls.bundles() },
  { label: "Clusters", href: urls.clusters() },
  { label: "History", href: urls.history() },
  { label: "Policy", href: urls.policy() },
];

export function MainNav() {
  const section = `/${usePathname().split("/")[1]}`;
  const counts = useStatus().data?.counts;
  return (
    <nav
      aria-label="Main"
      className="relative flex flex-wrap gap-x-2 max-lg:order-last max-lg:w-full max-sm:justify-between sm:gap-x-3 lg:gap-x-1"
    >
      {PAGES.map(({ label, href, count }) => (
        <Link
          key={href}
          href={href}
          aria-current={href === section ? "page" : undefined}
          className="flex h-9 items-center gap-1.5 border-y-2 border-transparent font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-b-ink aria-[current]:text-ink sm:px-1 lg:h-12 2xl:px-1.5"
        >
          {label}
          {count && counts && counts[count] > 0 && (
            <span data-tone="deletion" className="rounded-full bg-tone px-1.5 text-xs text-surface tabular-nums">
              {counts[count]}
              <span className="sr-only"> to decide</span>
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}
