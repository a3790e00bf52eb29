import type { DeletionSummary } from "@/lib/server/views/fleet";

/** A headline names the release with the most to lose, or the first few. These are the rest. */
export function unnamedReleases({ headline, releases }: Pick<DeletionSummary, "headline" | "releases">): string[] {
  const words = headline.split(/,? /);
  return releases.slice(1).filter((name) => !words.includes(name));
}
