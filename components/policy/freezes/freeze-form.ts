import type { FreezeRequest } from "@/lib/server/views/timing";

/** What the dialog's fields hold, and the request that they make. All pure. */

export type FreezeFields = Record<"workspace" | "reason" | "until" | "clusters" | "releases", string>;

/** As a `datetime-local` field has it, which is on the reader's own clock. */
export const localTime = (at: number) =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

/** Other pages show a cluster as `WORKSPACE/NAME`, and a freeze takes only its name. */
function namesIn(text: string, prefix = "") {
  const names = text.toLowerCase().match(/[^\s,;]+/g);
  return names?.map((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : name));
}

export function obstacleOf({ reason, until }: FreezeFields, now: number) {
  if (reason.trim() === "") return "Give a reason.";
  return Date.parse(until) > now ? undefined : "Give an end that is in the future.";
}

export const requestOf = ({ workspace, reason, until, clusters, releases }: FreezeFields): FreezeRequest => ({
  workspace,
  reason: reason.trim(),
  until: new Date(until).toISOString(),
  clusters: namesIn(clusters, `${workspace}/`),
  releases: namesIn(releases),
});
