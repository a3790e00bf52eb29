import { createHash } from "node:crypto";
import { type Found, remarksOf, worstFirst } from "@/lib/analysis/drift-scan/found";
import { type Group, groupBy, present, unique } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import { changesOf, type DriftFinding } from "@/lib/drift/release/finding";
import { pathsText } from "@/lib/drift/release/summary";
import type { Fleet } from "@/lib/fleet/fleet";
import { FLEET_LISTS } from "@/lib/fleet/types";
import { refKey } from "@/lib/kube/object-keys";
import { valueAt } from "@/lib/kube/pointer";
import { MASKS } from "@/lib/masking/mask";
import type { DriftRow } from "../views/drift";

export { changesOf };

const CLUSTERS_NAMED = 5;

const ids = new WeakMap<DriftFinding, string>();

/** Each cluster has its own passwords, so the same key changed on all of them is the same drift. */
function rowIdOf({ finding, bundle }: Found) {
  const { ref, state, liveKnown, desired, live, snippet, isOutdated } = finding;
  const changes = () =>
    changesOf(finding).map(({ path, desiredPath, livePath }) => [
      path,
      valueAt(desired, desiredPath),
      livePath && valueAt(live, livePath),
    ]);
  const text = () =>
    JSON.stringify([bundle, refKey(ref), state, liveKnown, snippet, isOutdated, changes()]).replace(MASKS, "");
  const id = ids.get(finding) ?? createHash("sha256").update(text()).digest("hex").slice(0, 16);
  ids.set(finding, id);
  return id;
}

export const groupsOf = (found: Found[]) =>
  new Map([...groupBy(found, rowIdOf)].sort(([, [a]], [, [b]]) => worstFirst(a, b)));

const warnings = lastValueOfEach<boolean>();

/** A remark rests on the finding and on the other deployments of its cluster. */
const warns = (found: Found, fleet: Fleet) =>
  warnings(found, [fleet.deploymentsOn(found.cluster), fleet.version], () =>
    remarksOf(found, fleet).some(({ tone }) => tone === "warning"),
  );

const managersOf = oncePer((finding: DriftFinding) => present(changesOf(finding).map(({ by }) => by?.manager)));

export function rowOf(id: string, group: Group<Found>, fleet: Fleet): DriftRow {
  const [{ finding, bundle }] = group;
  const changes = changesOf(finding);
  const showsPaths = changes.length > 0 && ["modified", "added"].includes(finding.state);
  return {
    id,
    ...finding.ref,
    bundle,
    state: finding.state,
    summary: showsPaths ? pathsText(changes) : finding.reason,
    managers: unique(group.flatMap((one) => managersOf(one.finding))),
    clusters: group.slice(0, CLUSTERS_NAMED).map(({ cluster }) => cluster),
    clusterCount: group.length,
    liveKnown: finding.liveKnown,
    fleetReports: finding.state !== "added" && group.some((one) => one.finding.fleetClaim),
    isHook: finding.isHook,
    warns: group.some((one) => warns(one, fleet)),
  };
}

const CLAIMS = {
  modified: "Fleet reports it as modified.",
  missing: "Fleet reports it as missing.",
  "not-owned": "Fleet reports that it is not owned by this bundle.",
  extra: "Fleet reports it as extra.",
};

export function fleetSays({ finding, check: { deployment } }: Found): string {
  const { fleetClaim, isHook, state } = finding;
  const { modifiedStatus = [], ready } = deployment.status ?? {};
  if (state === "added") return "Fleet does not count what is added to an object.";
  if (fleetClaim) return `${CLAIMS[fleetClaim]}${ready ? "" : " The bundle's state, Not Ready, hides that."}`;
  if (isHook) return "Fleet does not check hooks.";
  if (modifiedStatus.length >= FLEET_LISTS)
    return `Fleet lists only ${FLEET_LISTS} of this bundle's changed objects, and this is not among them.`;
  return deployment.spec?.paused
    ? "Fleet does not look for drift while a deployment is paused."
    : "Fleet does not report it.";
}
