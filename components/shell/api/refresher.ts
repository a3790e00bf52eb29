import type { Query, QueryClient } from "@tanstack/react-query";

/**
 * Asks each query again, once the request that it has under way has ended. Cancelling that would starve a slow answer
 * during a burst, and merely joining it would lose the change that came after it was sent. No query waits for another.
 */
export function createRefresher(client: QueryClient) {
  const waiting = new Set<Query>();
  async function refresh(query: Query) {
    if (waiting.has(query)) return;
    if (query.state.fetchStatus === "fetching") {
      waiting.add(query);
      await query.promise?.catch(() => {});
      waiting.delete(query);
    }
    await client.invalidateQueries({ predicate: (one) => one === query }, { cancelRefetch: false });
  }
  return () => Promise.all(client.getQueryCache().getAll().map(refresh));
}
