import { sum } from "@/lib/base/collections";
import type { Counts, DeletionSummary } from "@/lib/server/views/fleet";
import { Badge } from "../badge";
import { formatNumber } from "../text/format";
import type { Look } from "../tone";
import { DELETION_LOOKS, halfApprovedLook } from "./looks";

/** One badge for each state that some item is in, in the order of `looks`. Where they differ, each says how many. */
export function StateBadges<State extends string>(props: { counts: Counts<State>; looks: Record<State, Look> }) {
  const present = Object.entries<Look>(props.looks).flatMap(([state, look]) => {
    const count = props.counts[state as State];
    return count ? [{ look, count }] : [];
  });
  const total = formatNumber(sum(present.map(({ count }) => count)));
  return present.map(({ look, count }) => (
    <Badge
      key={look.label}
      {...look}
      label={present.length > 1 ? `${look.label}: ${formatNumber(count)} of ${total}` : look.label}
    />
  ));
}

/** `notHeld` says at length what that state means. */
export function PendingBadges({ deletion, notHeld }: { deletion: DeletionSummary; notHeld?: string }) {
  const { states, approvals } = deletion;
  const look = DELETION_LOOKS["not-held"];
  const half = approvals && halfApprovedLook(approvals);
  const isAll = approvals?.items === sum(Object.values(states));
  return (
    <>
      <StateBadges
        counts={states}
        looks={{ ...DELETION_LOOKS, "not-held": { ...look, label: notHeld ?? look.label } }}
      />
      {half && <Badge {...half} label={isAll ? half.label : `${half.label} for ${formatNumber(approvals.items)}`} />}
    </>
  );
}
