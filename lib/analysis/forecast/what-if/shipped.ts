import { isDeepStrictEqual } from "node:util";
import { present, unique } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import type { Source } from "@/lib/cluster/source";
import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { BUNDLES, CLUSTER_GROUPS, FLEET_GROUP } from "@/lib/fleet/types";
import { isRecord } from "@/lib/kube/documents";
import { groupOf, idOf, isA, type KubeObject } from "@/lib/kube/object";
import { childOf } from "@/lib/kube/pointer";
import { NAMESPACES } from "@/lib/kube/resources";
import { planKey } from "@/lib/plan/coverage";
import { deletedFleetObjects } from "@/lib/plan/fleet-objects-deleted";
import type { Plan } from "@/lib/plan/types";
import type { Pair } from "@/lib/plan/upgrade/pairs";
import { explainTrial } from "./causes";
import { noteDelay, rebuildBundles, write } from "./change";
import { FleetDraft } from "./draft";
import { strayFields } from "./fields";
import { checked, named, TYPES } from "./input";
import type { Deploy } from "./upgrades";

/** A release on the management cluster can ship GitRepos and the like. A new version that edits one is a change of its own. */

interface Effects {
  deploys: Deploy[];
  plans: Plan[];
}

const MOST_STEPS = 5;

/** Helm's three-way merge: what the manifest drops goes, and what it never had stays. */
function patched(live: unknown, before: unknown, after: unknown): unknown {
  if (!isRecord(live) || !isRecord(after)) return after;
  const entries = unique([...Object.keys(live), ...Object.keys(after)]).map((key) => {
    const [is, was, will] = [live, before, after].map((it) => childOf(it, key));
    if (will === null) return [key, undefined];
    if (will !== undefined) return [key, patched(is, was, will)];
    if (was === undefined) return [key, is];
    // Others may have added labels, whereas a selector that is dropped is not an empty one.
    return [key, /^(labels|annotations)$/.test(key) ? patched(is, was, {}) : undefined];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Why a pair cannot be worked in, as the end of a sentence. */
function obstacleTo(draft: FleetDraft, { limits }: Source, { unknown, doubt }: Pair, after: KubeObject) {
  if (limits && !limits.covers(after.metadata.namespace ?? after.metadata.name)) return "you may not see its workspace";
  if (!TYPES.some((type) => isA(after, type))) return "Holdfast does not follow that kind";
  if (doubt || unknown?.paths.length) return "not all of its fields can be known";
  // It would put a chart of the pull request beside the secret values that the Bundle has.
  return draft.isUntrusted && isA(after, BUNDLES) && "a review does not follow a Bundle that a bundle ships";
}

function workIn(draft: FleetDraft, source: Source, pair: Pair) {
  const { before, after } = pair;
  if (!after || after.kind === "ImageScan") return;
  const type = TYPES.find((candidate) => isA(after, candidate));
  const live = type && draft.before.find(type, idOf(after));
  // A namespace matters by its labels, which a mapping can select.
  const isRelabelled = live && !isDeepStrictEqual(before?.metadata.labels, after.metadata.labels);
  if (type === NAMESPACES ? !isRelabelled : groupOf(after.apiVersion) !== FLEET_GROUP) return;
  const isEdited = !isDeepStrictEqual(decisive(before), decisive(after)) || pair.unknown || pair.doubt;
  const unfollowed = (why: string) =>
    draft.unknowns.push(`A bundle writes ${named(after)}, and what Fleet then does is unknown: ${why}.`);
  const obstacle = obstacleTo(draft, source, pair, after);
  if (obstacle) return void (isEdited && unfollowed(obstacle));
  try {
    // Helm writes no status.
    const [was, will] = [before, after].map((it) => ({ ...it, status: undefined }));
    const object = checked(patched(live ?? {}, was, will) as KubeObject);
    if (isDeepStrictEqual(decisive(live), decisive(object))) return;
    draft.unknowns.push(...present([isEdited && strayFields(after, live)]));
    write(draft, live, object);
  } catch (error) {
    unfollowed(messageOf(error).replace(/\.$/, ""));
  }
}

/** Without what Fleet and Helm stamp on every object. */
function decisive(object: KubeObject | undefined) {
  const { metadata, status: _, ...fields } = (object ?? {}) as Partial<KubeObject> & { status?: unknown };
  const own = (entries: object | undefined) =>
    Object.fromEntries(Object.entries(entries ?? {}).filter(([key]) => !key.startsWith("objectset.rio.cattle.io/")));
  return JSON.parse(JSON.stringify([fields, own(metadata?.labels), own(metadata?.annotations)]));
}

/** The management cluster once the agent there has deployed these. */
function draftAfter(source: Source, earlier: FleetDraft, { deploys, plans }: Effects) {
  const draft = new FleetDraft(earlier.after, explainTrial, earlier.isUntrusted);
  for (const pair of deploys.flatMap(({ shipped = [] }) => shipped)) workIn(draft, source, pair);
  if (!draft.edits.length) return draft;
  rebuildBundles(draft, [...draft.edits]);
  noteDelay(draft);
  // The plans have followed these already, but an edit may have come to rely on one.
  const deleted = plans.flatMap((plan) =>
    plan.cluster === LOCAL_CLUSTER ? deletedFleetObjects(draft.before, plan) : [],
  );
  for (const group of deleted.filter((object) => isA(object, CLUSTER_GROUPS))) draft.remove(group);
  return draft;
}

/** What the shipped objects of these deploys set off, step by step. The first draft gets all unknowns and notes. */
export async function followShipped(
  source: Source,
  first: FleetDraft,
  own: Effects,
  effectsOf: (draft: FleetDraft) => Promise<Effects>,
): Promise<Effects> {
  const setOff: Effects = { deploys: [], plans: [] };
  const uninstallsIn = (plans: Plan[]) => new Set(plans.filter(({ action }) => action === "uninstall").map(planKey));
  let [draft, effects] = [first, own];
  for (let step = 0; effects.deploys.some(({ shipped }) => shipped); step++) {
    if (step === MOST_STEPS) {
      first.unknowns.push(
        `Bundles edit Fleet's own objects more than ${MOST_STEPS} deep, and the rest is not followed.`,
      );
      break;
    }
    draft = draftAfter(source, draft, effects);
    effects = draft.edits.length ? await effectsOf(draft) : { deploys: [], plans: [] };
    const gone = uninstallsIn([...own.plans, ...setOff.plans]);
    setOff.deploys.push(...effects.deploys);
    setOff.plans.push(...effects.plans.filter((plan) => !gone.has(planKey(plan))));
    first.unknowns.push(...draft.unknowns);
    first.notes.push(...draft.notes);
  }
  return setOff;
}
