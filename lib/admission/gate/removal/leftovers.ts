import { present } from "@/lib/base/collections";
import { isSource } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { HELD_UPGRADE, heldUpgrade, withoutKeep } from "@/lib/fleet/progress";
import { isHandWritten, isTargeted } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS, BUNDLE_FINALIZER, BUNDLES, type BundleDeployment } from "@/lib/fleet/types";
import { decisionInForce, heldObject, openHoldsByUid, type Records } from "@/lib/holds/lookups";
import { keepOf } from "@/lib/holds/phases";
import { HELD_LABEL, type Hold, isOpen } from "@/lib/holds/records";
import { GROUP } from "@/lib/kube/holdfast-group";
import { isTerminating, type KubeObject, type Resource } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { LABELS_NOTE } from "@/lib/policy/cluster-labels";
import { GATED_LABEL } from "../manifests";

/** What a gate that is gone has left in Fleet's objects, and what may be done about each. All pure. */

const PAUSED = `${GROUP}/paused`;
const WOKEN = `${GROUP}/woken`;

export interface Consent {
  /** The admin has confirmed that Fleet may carry out the held deletions. */
  fleetMayDelete?: boolean;
  /** The UIDs of the held deployments that they have asked to delete, where Fleet no longer tries to. */
  orphansToDelete?: ReadonlySet<string>;
}

export type LeftoverReason =
  /** Its Bundle is gone. The gate dropped the Bundle's finalizer, so Fleet never asks again. */
  | "orphan"
  | "hand-written"
  /** Fleet deletes it at its next reconcile. */
  | "untargeted"
  /** Fleet has yet to write it again, with its own pause and its staged version. */
  | "unwritten"
  | "fleet-paused"
  /** A keep has cleared `deleteNamespace` on this GitRepo or HelmOp. */
  | "spared-namespace"
  | "marks";

export type Remedy = { do: "wake" | "wait" | "delete" } | { do: "patch"; patch: { metadata?: object; spec?: object } };

export interface Leftover {
  type: Resource;
  object: KubeObject;
  reason: LeftoverReason;
  /** An admin has decided that its release is to stay, so nothing here brings its deletion about. */
  decided?: "blocked" | "being kept";
  /** Absent when it has to remain. */
  remedy?: Remedy;
}

export function decidedOf(hold: Hold | undefined, records: Records, now: number): Leftover["decided"] {
  const verdict = hold && decisionInForce(hold, records, now)?.spec.verdict;
  if (hold && (keepOf(hold.status) || verdict === "keep")) return "being kept";
  return verdict === "block" ? "blocked" : undefined;
}

function marksOn(type: Resource, object: KubeObject, annotations: string[], labels: string[] = []): Leftover[] {
  const removing = (names: string[], from: object = {}) =>
    names.some((name) => name in from) ? Object.fromEntries(names.map((name) => [name, null])) : undefined;
  const metadata = {
    annotations: removing(annotations, object.metadata.annotations),
    labels: removing(labels, object.metadata.labels),
  };
  return metadata.annotations || metadata.labels
    ? [{ type, object, reason: "marks", remedy: { do: "patch", patch: { metadata } } }]
    : [];
}

/** Fleet copies a Bundle's labels to its deployments, so the label alone need not be the gate's. */
const hasHeldLabel = (fleet: Fleet, deployment: BundleDeployment) =>
  Boolean(
    deployment.metadata.labels?.[HELD_LABEL] &&
      (deployment.metadata.annotations?.[PAUSED] || deployment.spec?.paused) &&
      !fleet.bundleOf(deployment)?.metadata.labels?.[HELD_LABEL],
  );

type Finding = Pick<Leftover, "reason" | "remedy">;

/** Only Fleet can undo a hold: it alone has the values and the rollout's budget. */
function ofTargeted(fleet: Fleet, deployment: BundleDeployment): Finding | undefined {
  const { paused, deploymentID = "" } = deployment.spec ?? {};
  const isFleetPaused = fleet.clusterOf(deployment)?.spec?.paused || fleet.bundleOf(deployment)?.spec?.paused;
  const isGatePaused = paused && (!deploymentID || deployment.metadata.annotations?.[PAUSED]);
  const lacksVersion = heldUpgrade(deployment) || deploymentID !== withoutKeep(deploymentID);
  if (hasHeldLabel(fleet, deployment) || (!isFleetPaused && (lacksVersion || isGatePaused)))
    return { reason: "unwritten", remedy: { do: "wake" } };
  return lacksVersion ? { reason: "fleet-paused" } : undefined;
}

function ofUnwanted(
  fleet: Fleet,
  deployment: BundleDeployment,
  { fleetMayDelete, orphansToDelete, isLast }: Consent & { isLast: boolean },
): Finding {
  if (isTerminating(deployment)) return { reason: "untargeted", remedy: { do: "wait" } };
  const bundle = fleet.bundleOf(deployment);
  const reason = isHandWritten(deployment) ? "hand-written" : "orphan";
  if (
    reason === "orphan" &&
    bundle &&
    (!isTerminating(bundle) || bundle.metadata.finalizers?.includes(BUNDLE_FINALIZER))
  )
    return { reason: "untargeted", remedy: fleetMayDelete ? { do: "wake" } : undefined };
  if (reason === "orphan" && orphansToDelete?.has(deployment.metadata.uid ?? ""))
    return { reason, remedy: { do: "delete" } };
  const { spec, status } = deployment;
  if (spec?.paused) return { reason };
  // A keep has unpaused it. Left so, it could deploy its old chart over a successor.
  const isDeploying = spec?.deploymentID !== status?.appliedDeploymentID && !isLast;
  return { reason, remedy: isDeploying ? { do: "wait" } : { do: "patch", patch: { spec: { paused: true } } } };
}

/** With `isLast`, the wait for Fleet is over, and the remedies only leave things safe. */
export function leftoversIn(fleet: Fleet, records: Records, terms: Consent & { isLast: boolean }, now: number) {
  const holds = openHoldsByUid(records.holds);
  const found = fleet.all(BUNDLE_DEPLOYMENTS).flatMap((object): Leftover[] => {
    const type = BUNDLE_DEPLOYMENTS;
    const hold = holds.get(object.metadata.uid ?? "");
    const stale = () => marksOn(type, object, [PAUSED, ...Object.values(HELD_UPGRADE)]);
    if (isTargeted(fleet, object)) {
      const finding = ofTargeted(fleet, object);
      return finding ? [{ type, object, ...finding }] : stale();
    }
    if (!hold && !hasHeldLabel(fleet, object) && !heldUpgrade(object)) return stale();
    const decided = decidedOf(hold, records, now);
    const allowed = decided ? { isLast: terms.isLast } : terms;
    return [{ type, object, decided, ...ofUnwanted(fleet, object, allowed) }];
  });

  const bundlesOf = (some: Leftover[]) => new Set(some.map(({ object }) => fleet.bundleOf(object)));
  const wouldDelete = bundlesOf(found.filter(({ reason, remedy }) => reason === "untargeted" && !remedy));
  // Fleet is woken for a whole Bundle, and would then delete its other deployment too.
  const deployments = found.map((one) =>
    one.remedy?.do === "wake" && wouldDelete.has(fleet.bundleOf(one.object)) ? { ...one, remedy: undefined } : one,
  );
  const beingWoken = bundlesOf(deployments.filter(({ remedy }) => remedy?.do === "wake" && !terms.isLast));
  // Taking an annotation off a Bundle has Fleet reconcile it, just as putting one on does.
  const bundles = fleet
    .all(BUNDLES)
    .filter((bundle) => !beingWoken.has(bundle) && !wouldDelete.has(bundle))
    .flatMap((bundle) => marksOn(BUNDLES, bundle, [WOKEN]));

  const sources = present(
    records.holds.map((hold): Leftover | undefined => {
      const object = isOpen(hold) && keepOf(hold.status) && heldObject(fleet, hold);
      return object && isSource(object) ? { type: hold.spec.target, object, reason: "spared-namespace" } : undefined;
    }),
  );
  const namespaces = fleet.all(NAMESPACES).flatMap((one) => marksOn(NAMESPACES, one, [LABELS_NOTE], [GATED_LABEL]));
  return [...deployments, ...bundles, ...sources, ...namespaces];
}
