import { groupBy, unique } from "@/lib/base/collections";
import { oncePer } from "@/lib/base/memo";
import type { Ahead, Decision } from "./records";

/** Finds the decided items that had no hold yet. */

export const keyOf = ({ about, cluster, bundle }: Pick<Ahead, "about" | "cluster" | "bundle">) =>
  `${about} ${cluster} ${bundle}`;

/** By `keyOf`, newest first. */
export const itemsAhead = oncePer((decisions: Decision[]) =>
  groupBy(
    decisions
      .toSorted((a, b) => b.spec.sequence - a.spec.sequence)
      .flatMap((decision) => decision.spec.items.flatMap(({ id, ahead }) => (ahead ? { id, ahead, decision } : []))),
    ({ ahead }) => keyOf(ahead),
  ),
);

export const aheadById = oncePer(
  (decisions: Decision[]) => new Map([...itemsAhead(decisions).values()].flat().map(({ id, ahead }) => [id, ahead])),
);

const contentOf = ({ contents, bundle, version }: Ahead) => version ?? contents?.[bundle];

/** One change can have several reviews, so a withdrawal on any of them counts for all. */
export function withdrawalsOf(id: string, decisions: Decision[]): Decision[] {
  const ahead = aheadById(decisions).get(id);
  const alike =
    ahead &&
    itemsAhead(decisions)
      .get(keyOf(ahead))
      ?.filter((other) => contentOf(other.ahead) === contentOf(ahead));
  return unique((alike ?? []).flatMap(({ decision }) => (decision.spec.verdict === "approve" ? [] : decision)));
}
