import { EVERY_WORKSPACE, workspaceOf } from "@/lib/fleet/workspaces";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { Plan } from "@/lib/plan/types";
import { periodOf, timeText } from "@/lib/policy/freeze-times";
import { labelledIn, termsIn } from "@/lib/policy/policies";
import { matchesRelease, namesAnything, type PolicySelector } from "@/lib/policy/selector";
import type { Records } from "./lookups";

/** The freezes of the policies, and those that admins have declared. All pure. */

export interface Freeze extends PolicySelector {
  workspace: string;
  /** In milliseconds. */
  from: number;
  until: number;
  /** Of one in a policy. */
  name?: string;
  timeZone?: string;
  /** Of one that an admin has declared. */
  declared?: { sequence: number; by: string; reason: string };
}

type Known = Pick<Records, "policies" | "timings">;

function declaredFreezes({ timings }: Known): Freeze[] {
  const ended = new Set(timings.map(({ spec }) => spec.ends));
  return timings.flatMap(({ spec: { verdict, sequence, by, reason, at, freeze } }) =>
    verdict === "freeze" && freeze && !ended.has(sequence)
      ? { ...freeze, from: Date.parse(at), until: Date.parse(freeze.until), declared: { sequence, by, reason } }
      : [],
  );
}

/** Those in force, and the next period of each other. A workspace that only observes has none. */
export function freezesAhead(known: Known, now: number): Freeze[] {
  const ofPolicies = [...known.policies.own].flatMap(([workspace, { freezes }]) =>
    freezes.flatMap((freeze) => {
      const period = periodOf(freeze, now);
      return period ? { ...freeze, ...period, workspace } : [];
    }),
  );
  return [...declaredFreezes(known), ...ofPolicies]
    .filter(({ until, workspace }) => until > now && !termsIn(known.policies, workspace).observeOnly)
    .sort((a, b) => b.until - a.until);
}

/** The clock of whoever declared one may be ahead. */
export const isInForce = ({ from, declared }: Freeze, now: number) => from <= now || declared !== undefined;

export const freezesInForce = (known: Known, now: number) =>
  freezesAhead(known, now).filter((freeze) => isInForce(freeze, now));

/** What a change reaches. `request` is the workspace of a Cluster, a namespace or the like that is to be deleted. */
export interface Reach {
  releases: Pick<Plan, "cluster" | "release">[];
  request?: string;
}

export function isReachedBy(freeze: Freeze, { releases, request }: Reach, { policies }: Known) {
  const isThere = ({ cluster, release }: Reach["releases"][number]) =>
    cluster !== MANAGEMENT &&
    workspaceOf(cluster) === freeze.workspace &&
    matchesRelease(freeze, labelledIn(policies, cluster), release) !== "no";
  const isWholeWorkspace = !namesAnything(freeze) && (request === freeze.workspace || request === EVERY_WORKSPACE);
  return isWholeWorkspace || releases.some(isThere);
}

export const freezeText = ({ name, declared, until, timeZone }: Freeze) =>
  `${declared ? `A freeze by ${declared.by} is in force` : `The freeze "${name}" is in force`} until ${timeText(until, timeZone)}`;
