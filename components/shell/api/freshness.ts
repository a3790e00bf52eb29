import { formatAge } from "@/components/ui/text/format";
import type { Status } from "@/lib/server/views/fleet";
import { hasStatus } from "./request";

export type Stream = { state: "connecting" | "open" } | { state: "lost"; since: string };

export interface Freshness {
  state: Status["sync"]["state"] | "connecting" | "signed-out";
  since?: string;
  message?: string;
}

interface StatusAnswer {
  data?: Pick<Status, "sync" | "driftAsOf">;
  error: Error | null;
  dataUpdatedAt: number;
}

/** Data is live only when every link is: the clusters to the server, and the server to this page. */
export function freshnessOf({ data, error, dataUpdatedAt }: StatusAnswer, stream: Stream): Freshness {
  if (hasStatus(error, 401)) return { state: "signed-out" };
  if (!data) return error ? { state: "failed", message: error.message } : { state: "loading" };
  if (data.sync.state === "stale" || data.sync.state === "failed") return data.sync;
  if (stream.state === "lost") {
    return { state: "stale", since: stream.since, message: error?.message ?? "Live updates were interrupted." };
  }
  if (error) return { state: "stale", since: new Date(dataUpdatedAt).toISOString(), message: error.message };
  return data.sync.state === "live" && stream.state === "connecting" ? { state: "connecting" } : data.sync;
}

/** Such as "3 minutes old", while drift is not live. All else may be, so it is no reason to withhold a decision. */
export const driftAgeOf = ({ data, dataUpdatedAt }: StatusAnswer) =>
  data?.driftAsOf && formatAge(data.driftAsOf, dataUpdatedAt, { some: "old", none: "<1 minute old" });

export const isOutdated = ({ state }: Freshness) => state === "stale" || state === "signed-out";
