import type { QueryClient } from "@tanstack/react-query";

/**
 * Refetches everything, one round at a time. Cancelling on each change would starve a slow answer during a burst,
 * and merely joining a request under way would lose the change that came after it was sent.
 */
export function createRefresher(client: QueryClient): () => Promise<void> {
  let running = false;
  let outdated = false;
  return async () => {
    outdated = true;
    if (running) return;
    running = true;
    while (outdated) {
      outdated = client.isFetching() > 0;
      await client.invalidateQueries({}, { cancelRefetch: false });
    }
    running = false;
  };
}
