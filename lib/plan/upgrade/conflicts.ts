import { quote } from "shell-quote";
import { counted, present, someOf } from "@/lib/base/collections";
import type { ModifiedResource } from "@/lib/fleet/types";
import { isWithin, VERSIONS } from "@/lib/fleet/version";
import { isNestedTooDeep } from "@/lib/kube/documents";
import { AGENT_MANAGER } from "@/lib/kube/managed-fields";
import { groupOf, type KubeObject } from "@/lib/kube/object";
import { objectKey, refKey } from "@/lib/kube/object-keys";
import { described } from "../object-outcomes";
import type { UpgradeCheck, UpgradeFinding } from "./check";
import { sentAmong, sentInPatch } from "./conflicts-fields";
import type { Pair } from "./pairs";
import type { UpgradeInput } from "./plan";

/** Helm 4 applies every object of a release on the server side, changed or not, and the agent never forces a conflict. */

const LINK = "https://kubernetes.io/docs/reference/using-api/server-side-apply/#conflicts";
const RESULT = "part of the way, each time that Fleet tries it";

const isInstall = ({ baseline, reported }: UpgradeInput) => !baseline.record && !reported;

/** Undefined when no record was read. That of Helm 3 has no method, and stays with patches under any agent. */
export function appliesServerSide(upgrade: UpgradeInput): boolean | undefined {
  const { options, agentVersion, baseline, unread, reported } = upgrade;
  if (isWithin(agentVersion, VERSIONS.withoutServerSideApply)) return false;
  if (options.helm?.force || options.correctDrift?.force) return false;
  // Only an install heeds takeOwnership. An upgrade keeps the method of the revision before it.
  if (isInstall(upgrade)) return !options.helm?.takeOwnership;
  return unread || reported ? undefined : baseline.applyMethod === "ssa";
}

/** With the marks that Helm adds after rendering. The API server ignores a status. */
export function asSent(object: KubeObject, { release }: Pick<UpgradeInput, "release">) {
  const { labels, annotations } = object.metadata;
  const marks = { "meta.helm.sh/release-name": release.name, "meta.helm.sh/release-namespace": release.namespace };
  const metadata = {
    ...object.metadata,
    labels: { ...labels, "app.kubernetes.io/managed-by": "Helm" },
    annotations: { ...annotations, ...marks },
  };
  return { ...object, metadata, status: undefined };
}

/** It changes no value. The test guards against the entries having moved since the plan. */
function releasingCommand({ apiVersion, kind, metadata }: KubeObject, index: number, manager: string) {
  const path = `/metadata/managedFields/${index}`;
  const patch = [
    { op: "test", path: `${path}/manager`, value: manager },
    { op: "remove", path },
  ];
  const type = present([kind.toLowerCase(), groupOf(apiVersion)]).join(".");
  const where = metadata.namespace ? ["-n", metadata.namespace] : [];
  return quote(["kubectl", ...where, "patch", type, metadata.name, "--type", "json", "-p", JSON.stringify(patch)]);
}

const overlap = (a: string, b: string) => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);

/** A warning says that the upgrade will fail, so what may only do so is an unknown outcome without one. */
interface Conflict extends Pick<UpgradeFinding, "field" | "text" | "fix"> {
  object: KubeObject;
  isCertain: boolean;
}

function conflictsOf({ doubt, unknown }: Pair, after: KubeObject, live: KubeObject, upgrade: UpgradeInput): Conflict[] {
  const { agentVersion, options, scrub } = upgrade;
  const entries = live.metadata.managedFields ?? [];
  const isUnknown = (pointer: string) => unknown?.paths.some((path) => overlap(path, pointer));
  const unless = options.correctDrift?.enabled ? ", unless correctDrift undoes the edit first" : "";
  const isSent = Boolean(agentVersion && !doubt && appliesServerSide(upgrade));
  const whenDiffering = `has another value. So the upgrade ${isSent ? "will" : "may"} fail`;
  return entries.flatMap(({ manager = "", operation, fieldsV1 }, index): Conflict[] => {
    // To the API server the agent's own patches are another manager. Helm takes those over only at an install.
    if (manager === AGENT_MANAGER && (operation === "Apply" || isInstall(upgrade))) return [];
    const sent = sentAmong(fieldsV1, asSent(after, upgrade), live);
    const differing = sent.filter(({ differs, pointer }) => differs && !isUnknown(pointer));
    const [conflicting, verdict] = differing.length
      ? [differing, whenDiffering]
      : [sent.filter(({ pointer }) => isUnknown(pointer)), "may have another value. So the upgrade may fail"];
    const fields = conflicting.map(({ field }) => scrub(field));
    if (!fields.length) return [];
    const text = `The field manager ${manager} owns ${someOf(fields)} of ${described(after)}, where the new version ${verdict} ${RESULT}${unless}.`;
    const fix = present([
      "Put the live value in git, or leave the field out if a controller sets it.",
      // The API server does not let an object's last entry be removed in this way.
      entries.length > 1 && `To have git's value instead, first run: ${releasingCommand(after, index, manager)}`,
    ]).join(" ");
    return [{ object: after, field: fields[0], text, fix, isCertain: isSent && differing.length > 0 }];
  });
}

function patchOf({ patch }: ModifiedResource): unknown {
  try {
    const parsed: unknown = JSON.parse(patch ?? "{}");
    return isNestedTooDeep(parsed) ? undefined : parsed;
  } catch {
    return undefined;
  }
}

/** Fleet's patch says that a field was changed, but not by whom or to what. */
function reportedConflict(after: KubeObject, { modified = [] }: UpgradeInput): Conflict[] {
  const isIt = ({ apiVersion = "", kind = "", namespace, name = "" }: ModifiedResource) =>
    refKey({ apiVersion, kind, namespace, name }) === objectKey(after);
  const entry = modified.find(isIt);
  const patch = entry ? patchOf(entry) : {};
  const fields = patch === undefined ? ["a field"] : sentInPatch(patch, after);
  if (!fields.length) return [];
  const text = `Fleet reports that ${someOf(fields)} of ${described(after)} was changed on the cluster. If another field manager owns it now, the upgrade may fail ${RESULT}.`;
  const fix = "Put the live value in git, or remove that manager's entry from the object's metadata.managedFields.";
  return [{ object: after, text, fix, isCertain: false }];
}

export const checkConflicts: UpgradeCheck = ({ upgrade, pairs, outcomes, liveOf, remade = [] }) => {
  if (appliesServerSide(upgrade) === false) return [];
  const created = new Set(remade.map(objectKey));
  const applied = pairs.flatMap((pair) => {
    const { after } = pair;
    if (!after || outcomes.goes(after) || created.has(objectKey(after))) return [];
    const live = liveOf(after);
    return { pair, after, live: live?.metadata.managedFields && live };
  });
  const conflicts = applied.flatMap(({ pair, after, live }) =>
    live ? conflictsOf(pair, after, live, upgrade) : reportedConflict(after, upgrade),
  );
  const compared = applied.filter(({ live }) => live).length;
  if (compared && !conflicts.length)
    return [{ checked: `No other field manager owns a field that this changes, in ${counted(compared, "object")}.` }];
  return conflicts.flatMap(({ isCertain, ...conflict }): UpgradeFinding[] => {
    if (isCertain) return [{ ...conflict, code: "field-conflict", risk: "unknown", link: LINK }];
    outcomes.mark(conflict.object, "unknown", upgrade.scrub(`${conflict.text} ${conflict.fix}`));
    return [];
  });
};
