import { present } from "@/lib/base/collections";
import type { Fleet } from "@/lib/fleet/fleet";
import { releaseOf, stagedReleaseOf } from "@/lib/fleet/release-name";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { addressText } from "@/lib/kube/object";
import { termsIn } from "@/lib/policy/policies";
import type { PolicySubject } from "@/lib/policy/ruling";
import { type Freeze, freezesAhead, freezeText, isInForce, isReachedBy } from "./freezes";
import { heldDeployment, isForDeployment, type Records, timingsOn } from "./lookups";
import { deferralOf } from "./phases";
import type { Hold } from "./records";
import type { Deferral } from "./state";
import { deferralByWave, rolloutOfHold } from "./wave-order";

/** When a hold may go through, once nothing else keeps it: not in a freeze, and not before its wave. All pure. */

export interface Moment {
  fleet: Fleet;
  records: Records;
  now: number;
}

export interface Timing {
  deferral?: Deferral;
  /** Each of the two, since an admin can lift either. */
  freeze?: Freeze;
  byWave?: Deferral;
  /** When the next freeze begins. No clearance lasts beyond that. */
  nextFreezeAt?: number;
}

function waveDeferralOf(hold: Hold, moment: Moment) {
  const { fleet, records } = moment;
  const [deployment, rollout] = [heldDeployment(fleet, hold), rolloutOfHold(hold, moment)];
  return deployment && rollout && deferralByWave(rollout, fleet.clusterIdOf(deployment), records);
}

/** Changes when `timingOf` may, as far as can be told without the plans. */
export function timingInputsOf(hold: Hold, moment: Moment) {
  const { records, now } = moment;
  const workspaces = isForDeployment(hold) ? hold.status.plans?.clusters.map(workspaceOf) : undefined;
  return [
    freezesAhead(records, now)
      .filter(({ workspace }) => !workspaces?.length || workspaces.includes(workspace))
      .map((freeze) => [freeze.until, isInForce(freeze, now)]),
    timingsOn(hold, records).length,
    waveDeferralOf(hold, moment),
  ];
}

export function timingOf(hold: Hold, { plans, request }: PolicySubject, moment: Moment): Timing {
  const { fleet, records, now } = moment;
  const deployment = heldDeployment(fleet, hold);
  // A first install has no plan.
  const own = present(deployment ? [releaseOf(deployment), stagedReleaseOf(deployment)] : []).map((release) => ({
    cluster: deployment ? fleet.clusterIdOf(deployment) : "",
    release: addressText(release),
  }));
  const reach = { releases: [...plans, ...own], request };
  const freezes = freezesAhead(records, now).filter((freeze) => isReachedBy(freeze, reach, records));
  const broken = timingsOn(hold, records).findLast(({ verdict }) => verdict === "break-freeze");
  // Whoever broke one freeze did not know of one that began later.
  const isBroken = ({ from, declared }: Freeze) =>
    broken && (declared ? declared.sequence < broken.sequence : from <= Date.parse(broken.at));
  const freeze = freezes.find((one) => isInForce(one, now) && !isBroken(one));
  const starts = freezes.filter((one) => !isInForce(one, now)).map(({ from }) => from);
  const isUnknown = reach.releases.some(
    ({ cluster }) => termsIn(records.policies, workspaceOf(cluster)).isTimingUnknown,
  );
  const byWave = waveDeferralOf(hold, moment);
  // A policy that cannot be followed ends no wait.
  const earlier = isUnknown && !broken ? deferralOf(hold.status) : undefined;
  return {
    deferral:
      freeze && byWave?.reason !== "halt" ? { reason: "freeze", text: freezeText(freeze) } : (byWave ?? earlier),
    freeze,
    byWave,
    nextFreezeAt: starts.length ? Math.min(...starts) : undefined,
  };
}
