import { givenVersion, heldUpgrade, isReturnTo, stagedVersion } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { type Hold, type HoldStatus, isOpen, UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import { isTerminating } from "@/lib/kube/object";
import { inheritedHeldFor, POLICY_ENDINGS, withEvent } from "../holds";

/** The deployment says what is held, and its UpgradeHold follows it. These are the rules, as pure functions. */

const ENDINGS = {
  ...POLICY_ENDINGS,
  approval: { phase: "Released", kind: "released", text: "Let through, as approved" },
  routine: { phase: "Passed", kind: "passed", text: "It is routine, so it needed no decision" },
  reverted: { phase: "Withdrawn", kind: "withdrawn", text: "Its bundle is back at the version that is deployed" },
  replaced: { phase: "Withdrawn", kind: "withdrawn", text: "Fleet has staged another version in its place" },
  lost: {
    phase: "Lost",
    kind: "released",
    text: "Let through with no decision, while the gate was lifted or bypassed",
  },
} as const;

/** The upgrade that waits for the gate, if one does. */
export function awaitedUpgrade(deployment: BundleDeployment): HoldStatus["upgrade"] {
  const held = heldUpgrade(deployment);
  const target = stagedVersion(deployment);
  return held && !isTerminating(deployment) && !isReturnTo(target, deployment) ? { ...held, target } : undefined;
}

/** Whether the hold's episode is about what the deployment waits for, or neither has anything open. */
export function isInStep(hold: Hold | undefined, deployment: BundleDeployment) {
  const awaited = awaitedUpgrade(deployment);
  if (!isOpen(hold)) return !awaited;
  return (
    awaited !== undefined &&
    awaited.entry === hold.status.upgrade?.entry &&
    awaited.target === hold.status.upgrade.target
  );
}

function endingOf({ upgrade, clearance }: HoldStatus, deployment: BundleDeployment) {
  const given = givenVersion(deployment);
  if (given === upgrade?.target && clearance) return clearance.kind === "keep" ? "routine" : clearance.kind;
  if (awaitedUpgrade(deployment)?.entry === upgrade?.entry || isTerminating(deployment)) return "replaced";
  return given === upgrade?.from ? "reverted" : "lost";
}

export const isWithdrawn = (status: HoldStatus, deployment: BundleDeployment) =>
  ENDINGS[endingOf(status, deployment)].phase === "Withdrawn";

/** An episode enters the history once it has a plan, which a first install has not. */
export const isInHistory = ({ events, heldAt }: HoldStatus) =>
  events.some(({ kind, at }) => kind === "held" && at === heldAt);

function ended(status: HoldStatus, deployment: BundleDeployment, at: string): HoldStatus {
  const { phase, kind, text } = ENDINGS[endingOf(status, deployment)];
  const closed = { ...status, phase, message: undefined };
  return isInHistory(status) || phase === "Lost" ? withEvent(closed, { at, kind, text }) : closed;
}

/** The hold with its episode ended if that is over, and the next one opened if another version waits. */
export function inStep(hold: Hold | undefined, deployment: BundleDeployment, now: string): Hold | undefined {
  if (isInStep(hold, deployment)) return hold;
  const earlier = hold && (isOpen(hold) ? ended(hold.status, deployment, now) : (hold as Hold).status);
  const upgrade = awaitedUpgrade(deployment);
  if (!upgrade) return hold && earlier && { ...hold, status: earlier };
  const { namespace, name, uid = "" } = deployment.metadata;
  const { apiVersion, kind, plural } = BUNDLE_DEPLOYMENTS;
  return {
    apiVersion: UPGRADE_HOLDS.apiVersion,
    kind: UPGRADE_HOLDS.kind,
    metadata: hold?.metadata ?? { name: upgradeHoldName(uid) },
    spec: { target: { apiVersion, kind, plural, namespace, name, uid } },
    status: {
      phase: "Held",
      episode: (earlier?.episode ?? 0) + 1,
      heldAt: now,
      askedAt: now,
      requestedBy: "Fleet",
      paused: true,
      upgrade,
      heldFor: inheritedHeldFor(earlier, now),
      events: earlier?.events ?? [],
    },
  };
}
