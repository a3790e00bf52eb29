import type { QueryClient, QueryFilters } from "@tanstack/react-query";

const COMPARING = /^\/(drift|releases|versions|upgrades\/parts)\b/;

/**
 * Refetches one round at a time. Cancelling on each change would starve a slow answer during a burst,
 * and merely joining a request under way would lose the change that came after it was sent.
 */
function createLane(client: QueryClient, filters: QueryFilters): () => Promise<void> {
  let running = false;
  let outdated = false;
  return async () => {
    outdated = true;
    if (running) return;
    running = true;
    while (outdated) {
      outdated = client.isFetching(filters) > 0;
      await client.invalidateQueries(filters, { cancelRefetch: false });
    }
    running = false;
  };
}

/** Comparisons can be slow, so they have rounds of their own, and a pending deletion never waits for one. */
export function createRefresher(client: QueryClient) {
  const lanes = [false, true].map((compares) =>
    createLane(client, { predicate: ({ queryKey }) => COMPARING.test(String(queryKey[0])) === compares }),
  );
  return () => Promise.all(lanes.map((refresh) => refresh()));
}
