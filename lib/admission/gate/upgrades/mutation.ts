import { isDeepStrictEqual } from "node:util";
import {
  givenVersion,
  HELD_UPGRADE,
  heldUpgrade,
  isReturnTo,
  keepNumberOf,
  versionOf,
  withoutKeep,
} from "@/lib/fleet/progress";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { Permit } from "@/lib/holds/state";

/** What the webhook makes of one write of a deployment, as pure functions. */

export interface Write {
  /** Absent in a CREATE. */
  old?: BundleDeployment;
  sent: BundleDeployment;
  /** From the hold's live clearance, if it has one. */
  permit?: Permit;
  /** The revisions that the deployment's releases are at now. */
  revisions: string;
}

/** Fleet can clear the values' hash under an unchanged ID, and a plan made just then lacks the values. */
export const permitFor = (held: BundleDeployment, target: string, revisions: string, valuesHash = ""): Permit => ({
  uid: held.metadata.uid ?? "",
  entry: heldUpgrade(held)?.entry ?? "",
  revisions,
  target,
  valuesHash,
});

/** Fleet can write from a stale copy. An earlier generation would pass for a revert, though the new resources stay. */
function withNewestGeneration({ old, sent }: Write): BundleDeployment {
  const generation = old?.spec?.downstreamResourcesGeneration ?? 0;
  return generation > (sent.spec?.downstreamResourcesGeneration ?? 0)
    ? { ...sent, spec: { ...sent.spec, downstreamResourcesGeneration: generation } }
    : sent;
}

/** The permit that would let this write of a held deployment through. */
export function permitNeeded(write: Write & { old: BundleDeployment }) {
  const { spec } = withNewestGeneration(write);
  const target = versionOf(spec?.deploymentID, spec?.downstreamResourcesGeneration);
  return permitFor(write.old, target, write.revisions, spec?.valuesHash);
}

/** Fleet's own IDs are hashes, so only the gate's keep ends in this way. */
const isKeep = (old: BundleDeployment, id = "") =>
  id !== withoutKeep(id) && withoutKeep(id) === withoutKeep(old.spec?.deploymentID);

/** Whether Fleet writes back the very version that a keep was made of. */
export const undoesKeep = (old: BundleDeployment, { spec }: BundleDeployment) =>
  keepNumberOf(old) > 0 &&
  spec?.deploymentID === withoutKeep(old.spec?.deploymentID) &&
  spec.downstreamResourcesGeneration === old.spec?.downstreamResourcesGeneration;

function passes(old: BundleDeployment, { spec }: BundleDeployment, write: Write) {
  const target = versionOf(spec?.deploymentID, spec?.downstreamResourcesGeneration);
  if (!heldUpgrade(old)) return target === givenVersion(old) || isKeep(old, spec?.deploymentID);
  return isReturnTo(target, old) || isDeepStrictEqual(write.permit, permitNeeded({ ...write, old }));
}

const wasGivenAny = (old: BundleDeployment | undefined): old is BundleDeployment =>
  Boolean(old && (old.spec?.deploymentID || old.status?.appliedDeploymentID || heldUpgrade(old)));

/**
 * The agent's garbage collector goes by `options` even while paused, so they stay as they were. A new deployment keeps
 * those that it came with, or the collector would take a release that it is about to adopt.
 */
function held(old: BundleDeployment | undefined, sent: BundleDeployment): BundleDeployment {
  const { deploymentID, stagedDeploymentID } = sent.spec ?? {};
  const isBehind = deploymentID && deploymentID !== stagedDeploymentID;
  const annotations = {
    ...sent.metadata.annotations,
    ...((isBehind || old?.metadata.annotations?.[HELD_UPGRADE.outOfTurn]) && { [HELD_UPGRADE.outOfTurn]: "true" }),
    [HELD_UPGRADE.from]: old?.spec?.deploymentID || (old && heldUpgrade(old)) ? givenVersion(old) : "",
    [HELD_UPGRADE.entry]: (old && heldUpgrade(old)?.entry) ?? String(old?.metadata.generation ?? 0),
  };
  const options = (wasGivenAny(old) ? old : sent).spec?.options;
  return {
    ...sent,
    metadata: { ...sent.metadata, annotations },
    spec: { ...sent.spec, options, deploymentID: "", paused: true },
  };
}

function unmarked(sent: BundleDeployment): BundleDeployment {
  if (!sent.metadata.annotations) return sent;
  const marks: string[] = Object.values(HELD_UPGRADE);
  const annotations = Object.fromEntries(
    Object.entries(sent.metadata.annotations).filter(([key]) => !marks.includes(key)),
  );
  return { ...sent, metadata: { ...sent.metadata, annotations } };
}

/** The deployment to store. Nothing is ever refused: some versions of Fleet delete a deployment that they cannot write. */
export function deploymentToStore(write: Write): BundleDeployment {
  const { old } = write;
  const sent = withNewestGeneration(write);
  if (sent.spec?.deploymentID) return old && passes(old, sent, write) ? unmarked(sent) : held(old, sent);
  // Fleet leaves the partitions that it skips unpaused, and a HelmOp's agent deploys without an ID.
  return wasGivenAny(old) ? held(old, sent) : { ...sent, spec: { ...sent.spec, paused: true } };
}
