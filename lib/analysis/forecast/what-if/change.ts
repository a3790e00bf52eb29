import { isDeepStrictEqual } from "node:util";
import { groupBy, present, someOf, unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { consequencesOf, purgedNamespaces } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import {
  BUNDLES,
  type Bundle,
  CLUSTER_GROUPS,
  CLUSTERS,
  GIT_REPOS,
  HELM_OPS,
  LABEL,
  NAMESPACE_MAPPINGS,
} from "@/lib/fleet/types";
import { addressText, idOf, isA, type KubeObject } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { appliedTo, leftOutNote, liveObject } from "./applied";
import { builtByHelmOp } from "./built";
import { explainTrial } from "./causes";
import { FleetDraft, type ObjectEdit } from "./draft";
import { strayFields } from "./fields";
import { rebuild, runJob } from "./git-job";
import { named, type ObjectToDelete, type Proposal, typeOf } from "./input";
import { isPrinted, placed } from "./printed";

const UNWATCHED_KINDS = [CLUSTER_GROUPS.kind, NAMESPACE_MAPPINGS.kind];
const DELAYED =
  "Fleet's bundle controller does not watch ClusterGroups or mappings, so this may take effect only at some later, unrelated change.";

function apply(draft: FleetDraft, given: KubeObject) {
  const live = liveObject(draft.after, given);
  const after = appliedTo(live, given);
  draft.subjects.push(after);
  draft.notes.push(
    ...present([live ? leftOutNote(live, given) : `${named(after)} does not exist, and would be created.`]),
  );
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(live ?? null)), after)) return;
  write(draft, live, after);
}

export function write(draft: FleetDraft, live: KubeObject | undefined, after: KubeObject) {
  draft.put(after);
  // An object that is given twice is one edit.
  const earlier = draft.edits.find((it) => live && it.after === live);
  if (earlier) earlier.after = after;
  else draft.edits.push({ before: live, after });
}

function applyPrinted(draft: FleetDraft, bundles: Bundle[]) {
  const places = placed(draft.after, bundles);
  for (const { bundle } of places.filter(({ isMoved }) => isMoved))
    draft.notes.push(
      `Bundles with no workspace, or fleet apply's default, are taken to be for ${bundle.metadata.namespace}.`,
    );
  const byRepo = groupBy(places, ({ repo }) => repo);
  for (const [repo, own] of byRepo) {
    const printed = own.map(({ bundle }) => bundle);
    if (repo) runJob(draft, repo, printed);
    else for (const bundle of printed) apply(draft, bundle);
  }
  return new Set(byRepo.keys());
}

function findReferenced(fleet: Fleet, { type, ...address }: ObjectToDelete): KubeObject {
  const object = fleet.find(type, addressText(address));
  if (object) return object;
  const all = fleet.all(type);
  const namesakes = all.filter(({ metadata }) => metadata.name.toLowerCase() === address.name.toLowerCase());
  const others = someOf((namesakes.length ? namesakes : all).map(idOf));
  throw new InputError(`There is no ${type.kind} ${addressText(address)}${others && `. There is ${others}`}`);
}

function remove(draft: FleetDraft, object: KubeObject) {
  const fleet = draft.after;
  const edit = { before: object };
  const { objects } = consequencesOf(fleet, object);
  const namespaces = [
    ...(object.kind === NAMESPACES.kind ? [object.metadata.name] : []),
    ...objects.flatMap((going) => purgedNamespaces(fleet, going)),
  ];
  for (const namespace of present(unique(namespaces).map((name) => fleet.find(NAMESPACES, name))))
    draft.namespaces.push({ namespace, edit });
  for (const going of objects) draft.remove(going);
  draft.edits.push(edit);
  if (objects.some((going) => isA(going, CLUSTERS)))
    draft.notes.push("A deleted Cluster's agent may lose access before it has uninstalled everything.");
  if (isA(object, BUNDLES) && object.metadata.labels?.[LABEL.repo])
    draft.notes.push(`${named(object)} would come back, as a new install, when the job of its GitRepo next runs.`);
}

/** What Fleet then writes for the GitRepos and HelmOps among these edits. */
export function rebuildBundles(draft: FleetDraft, edits: ObjectEdit[]) {
  for (const { before, after } of edits) {
    if (after && isA(after, GIT_REPOS)) rebuild(draft, before, after);
    if (after && typeOf(after) === HELM_OPS)
      draft.put(builtByHelmOp(after, { helmOp: before, bundle: draft.before.find(BUNDLES, idOf(after)) }));
  }
}

export function noteDelay(draft: FleetDraft) {
  if (draft.edits.some(({ before }) => before && UNWATCHED_KINDS.includes(before.kind))) draft.notes.push(DELAYED);
}

/** The management cluster once the proposal is made and Fleet has rewritten its Bundles. Throws an `InputError`. */
export function draftOf(fleet: Fleet, proposal: Proposal): FleetDraft {
  const draft = new FleetDraft(fleet, explainTrial);
  const liveOf = (given: KubeObject) =>
    fleet.all(typeOf(given)).find(({ metadata }) => metadata.name === given.metadata.name);
  draft.unknowns.push(...present(proposal.apply.map((given) => strayFields(given, liveOf(given)))));
  for (const object of proposal.apply.filter((given) => !isPrinted(given))) apply(draft, object);
  const edits = [...draft.edits];
  const printedFor = applyPrinted(draft, proposal.apply.filter(isPrinted));
  rebuildBundles(
    draft,
    edits.filter(({ after }) => !printedFor.has(after)),
  );
  const known = (reference: ObjectToDelete) => draft.after.find(reference.type, addressText(reference));
  for (const object of proposal.delete.map((reference) => known(reference) ?? findReferenced(fleet, reference)))
    remove(draft, object);
  noteDelay(draft);
  return draft;
}
