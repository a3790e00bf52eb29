import { createHash } from "node:crypto";
import { type Found, remarksOf, worstFirst } from "@/lib/analysis/drift-scan/found";
import { type Group, groupBy, present, unique } from "@/lib/base/collections";
import { lastValueOfEach, oncePer } from "@/lib/base/memo";
import { tellingFirst } from "@/lib/drift/comparison";
import { keyedPlaceOf } from "@/lib/drift/list-keys";
import { changesOf, type DriftFinding } from "@/lib/drift/release/finding";
import { changesText, changeText } from "@/lib/drift/wording";
import type { Fleet } from "@/lib/fleet/fleet";
import { FLEET_LISTS } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { refKey } from "@/lib/kube/object-keys";
import { valueAt } from "@/lib/kube/pointer";
import { MASKS } from "@/lib/masking/mask";
import type { DriftRow } from "../views/drift";

export { changesOf };

const CLUSTERS_NAMED = 5;
const OBJECT_DIGITS = 8;

const ids = new WeakMap<DriftFinding, string>();

const withSortedKeys = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Each cluster has its own passwords, and each process its own masks, so the same key changed is the same drift. */
const textOf = (value: unknown) => JSON.stringify(value, withSortedKeys).replace(MASKS, "");
const hashOf = (value: unknown) => createHash("sha256").update(textOf(value)).digest("hex").slice(0, OBJECT_DIGITS);

/** Nothing in it depends on when, in what order or by which process the object was read. */
function whatChanged(finding: DriftFinding) {
  const { state, liveKnown, reason, desired, live } = finding;
  const changes = changesOf(finding).map((change) => {
    const { desiredPath, livePath } = change;
    const isTime = livePath === "/metadata/deletionTimestamp";
    const values = isTime ? [] : [valueAt(desired, desiredPath), livePath && valueAt(live, livePath)];
    return textOf([keyedPlaceOf(change, finding), ...values]);
  });
  return [state, liveKnown, state === "false-alarm" && reason, changes.sort()];
}

/** The first half stands for the object, and the second for how it has drifted. */
function rowIdOf({ finding, bundle }: Found) {
  const id = ids.get(finding) ?? hashOf([bundle, refKey(finding.ref)]) + hashOf(whatChanged(finding));
  ids.set(finding, id);
  return id;
}

/**
 * The row that a page shows for `id`: that row or, if its object has since drifted in another way on one of `clusters`, that row.
 * It is only for showing. An action must name the row that was seen.
 */
export function currentRowId(groups: Map<string, Group<Found>>, id: string, clusters?: string[]) {
  if (groups.has(id)) return id;
  const isThere = (group: Found[]) => !clusters || group.some(({ cluster }) => clusters.includes(cluster));
  const isOfObject = (other: string) => other.slice(0, OBJECT_DIGITS) === id.slice(0, OBJECT_DIGITS);
  return [...groups].find(([other, group]) => isOfObject(other) && isThere(group))?.[0] ?? id;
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

/** The changes in words, or else why it has its state. */
export const summaryOf = oncePer((finding: DriftFinding) => {
  const changes = ["modified", "added"].includes(finding.state) ? tellingFirst(changesOf(finding)) : [];
  return changes.length ? changesText(changes, finding) : finding.reason;
});

/** What a search looks through besides the row: every change, in words and as a JSON pointer, as an ignore rule has it. */
export const searchWordsOf = ({ finding }: Found) =>
  changesOf(finding).flatMap((change) => [change.path, changeText(change, finding)]);

export function rowOf(id: string, group: Group<Found>, fleet: Fleet): DriftRow {
  const [{ finding, bundle }] = group;
  return {
    id,
    ...finding.ref,
    bundle,
    state: finding.state,
    summary: summaryOf(finding),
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
