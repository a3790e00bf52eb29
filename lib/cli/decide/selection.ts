import { present, someOf, unique } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { isSetOff } from "@/lib/plan/causes/shipped";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { DeletionItem, DeletionState, Verdict } from "@/lib/server/views/fleet";

/** Which items of a hold a command decides, and why not the others. All pure. */

export type CommandVerdict = Exclude<Verdict, "rescue" | "record-rescue">;

export const placeOf = ({ title, cluster }: Pick<DeletionItem, "title" | "cluster">) =>
  cluster === MANAGEMENT ? title : `${title} on ${cluster}`;

const shortName = (id: string) => id.slice(id.indexOf("/") + 1);

/** What a deployment sets off goes with it, wherever that is. The deletion of a Cluster or a GitRepo is about all that it takes. */
const ownPlans = ({ cluster, plans }: DeletionItem) =>
  cluster === MANAGEMENT || plans.every(isSetOff) ? plans : plans.filter((plan) => !isSetOff(plan));

function clustersOf(item: DeletionItem) {
  const downstream = ownPlans(item).flatMap(({ cluster }) => (cluster === MANAGEMENT ? [] : cluster));
  return item.cluster === MANAGEMENT && downstream.length ? unique(downstream) : [item.cluster];
}

const releasesOf = (item: DeletionItem) => unique(present(ownPlans(item).map(({ release }) => release)));

/** A release's name stands for it in every namespace, as on the page. A cluster's must be that of one cluster. */
function resolved(noun: "cluster" | "release", typed: string, known: string[]) {
  const name = typed.trim();
  const found = known.filter((id) => id === name || shortName(id) === name);
  if (!found.length) {
    const has = known.length ? `It has ${someOf(known, 10)}.` : `It has no ${noun}.`;
    throw new InputError(`There is no such ${noun} as "${name}" in this hold. ${has}`);
  }
  if (noun === "cluster" && found.length > 1)
    throw new InputError(`Several workspaces have a cluster ${name}. Name one of ${someOf(found, 10)}.`);
  return found;
}

function filterOn(noun: "cluster" | "release", typed: string[], items: DeletionItem[]) {
  const namesOf = noun === "cluster" ? clustersOf : releasesOf;
  const known = unique(items.flatMap(namesOf)).sort();
  const wanted = new Set(typed.flatMap((name) => resolved(noun, name, known)));
  return {
    touches: (item: DeletionItem) => !typed.length || namesOf(item).some((name) => wanted.has(name)),
    beyond: (item: DeletionItem) => (typed.length ? namesOf(item).filter((name) => !wanted.has(name)) : []),
  };
}

/** It never takes an item that would also decide a cluster or a release which was not named. */
export function selectedIn(
  items: DeletionItem[],
  { cluster = [], release = [] }: Record<string, string[] | undefined>,
) {
  const filters = [filterOn("cluster", cluster, items), filterOn("release", release, items)];
  const touched = items.filter((item) => filters.every(({ touches }) => touches(item)));
  if (!touched.length) throw new InputError("In this hold, none of those releases is on any of those clusters.");
  for (const item of touched) {
    const beyond = filters.flatMap((filter) => filter.beyond(item));
    if (beyond.length)
      throw new InputError(
        `${placeOf(item)} can only be decided whole, and it also has ${someOf(beyond, 10)}. Name those too, or leave out --cluster and --release.`,
      );
  }
  return touched;
}

const NOT_OFFERED: Record<CommandVerdict, string> = {
  approve: "Only what is held can be approved.",
  block: "Only what is held can be blocked.",
  keep: "Only a deletion that the gate holds can be kept.",
  "break-freeze": "No freeze keeps it waiting.",
  promote: "It does not wait for an earlier wave.",
};

/** The states in which an item already is as the verdict would have it. */
const ALREADY: Record<CommandVerdict, DeletionState[]> = {
  approve: ["approved", "frozen", "queued", "halted"],
  block: ["blocked"],
  keep: ["keeping"],
  "break-freeze": [],
  promote: [],
};

export const actionOf = (item: DeletionItem, verdict: CommandVerdict) =>
  item.actions.find((action) => action.verdict === verdict);

function obstacleTo(verdict: CommandVerdict, item: DeletionItem, user: string) {
  const action = actionOf(item, verdict);
  if (!action) return NOT_OFFERED[verdict];
  const isOwn = verdict === "approve" && item.approvals?.given.some(({ by }) => by === user);
  return (
    action.unavailable ?? (isOwn ? "You have approved it. The second approval must be someone else's." : undefined)
  );
}

export interface Coverage {
  /** The decision is sent for these. */
  open: DeletionItem[];
  /** These need none, and are followed with the rest. */
  already: DeletionItem[];
  /** These need it, and cannot have it. */
  refused: { item: DeletionItem; reason: string }[];
}

export function coverageOf(items: DeletionItem[], verdict: CommandVerdict, user: string): Coverage {
  const isIrrelevant = (item: DeletionItem) =>
    !actionOf(item, verdict) &&
    (verdict === "promote" ||
      verdict === "break-freeze" ||
      (verdict === "approve" && ["passing", "harmless"].includes(item.state)));
  const relevant = items.filter((item) => !isIrrelevant(item));
  const judged = (relevant.length ? relevant : items).map((item) => ({
    item,
    reason: obstacleTo(verdict, item, user),
  }));
  // Only the next wave can be promoted, and the later ones follow it.
  const isPromoting = verdict === "promote" && judged.some(({ reason }) => !reason);
  const coverage: Coverage = { open: [], already: [], refused: [] };
  for (const { item, reason } of judged) {
    // A first approval does not change the state of what is blocked, and it takes another block to end it.
    const isSo = ALREADY[verdict].includes(item.state) && (reason || verdict !== "block");
    if (isSo || (isPromoting && reason)) coverage.already.push(item);
    else if (reason) coverage.refused.push({ item, reason });
    else coverage.open.push(item);
  }
  return coverage;
}
