import { counted, present, unique, worstOf } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import { isRegistered } from "@/lib/cluster/gate-records";
import { Readings } from "@/lib/cluster/readings";
import type { Source } from "@/lib/cluster/source";
import { CLUSTERS } from "@/lib/fleet/types";
import { idOf } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { planKey } from "@/lib/plan/coverage";
import { doubtingUpdates } from "@/lib/plan/hazards/failed-updates";
import { headlineOf } from "@/lib/plan/headline";
import { impactOf, worstRisk } from "@/lib/plan/impact";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { Reading } from "@/lib/plan/plan";
import { type Plan, RISKS, type Risk, type Unread } from "@/lib/plan/types";
import type { UpgradePlanner } from "../upgrade/planner";
import { draftOf } from "./what-if/change";
import type { FleetDraft } from "./what-if/draft";
import { objectsToApply, type Proposal, referenceIn } from "./what-if/input";
import { type LeftOut, leftOutOf, leftOutText } from "./what-if/left-out";
import { type Misspelling, misspellingsIn } from "./what-if/misspellings";
import { lossesIn } from "./what-if/moves";
import { withReplacements } from "./what-if/replacements";
import { followShipped } from "./what-if/shipped";
import { namespacePlans, uninstallPlans } from "./what-if/uninstalls";
import { type Deploy, deploysIn, type Tools } from "./what-if/upgrades";

type Planner = Tools["planner"] & Pick<UpgradePlanner, "applied">;

/** Longer than any one answer takes, so that all its plans for a cluster rest on one reading. */
const READING_LIFETIME_MS = 3_600_000;
const VERSION_UNKNOWN = "Fleet's version could not be read, so the rules of the newest are applied.";

const clustersDeletedIn = ({ before, after }: FleetDraft) =>
  before
    .all(CLUSTERS)
    .map(idOf)
    .filter((id) => !after.find(CLUSTERS, id));

interface Findings {
  plans: Plan[];
  risk: Risk;
  installs: number;
  pending: LeftOut[];
  misspelt: Misspelling[];
}

function headline(draft: FleetDraft, { plans, risk, installs, pending, misspelt }: Findings) {
  if (worstRisk(plans) !== "routine") return headlineOf(plans, clustersDeletedIn(draft));
  if (misspelt[0]) return `There is ${misspelt[0].what}`;
  if (risk === "unknown") return "What this change will delete is unknown";
  const count = (action: Plan["action"]) => plans.filter((plan) => plan.action === action).length;
  const effects = present([
    installs > 0 && `installs ${counted(installs, "release")}`,
    count("upgrade") > 0 && `upgrades ${counted(count("upgrade"), "release")}`,
    count("uninstall") > 0 && `takes ${counted(count("uninstall"), "release")} out of Fleet`,
  ]);
  if (!effects.length && pending.length) return `This change adds nothing to what is pending: ${leftOutText(pending)}`;
  if (!effects.length) return "This change alters no deployment";
  const { deleted } = impactOf(plans).outcomes;
  return `This change ${effects.join(", ")} and deletes ${deleted ? counted(deleted, "minor object") : "nothing"}`;
}

/** To a source that lacks a workspace, a change there would look harmless. */
function keepWithinLimits(draft: FleetDraft, { limits }: Source) {
  if (!limits) return;
  const beyond = present(draft.edits.flatMap(({ before, after }) => [before, after]))
    .map(({ kind, metadata }) => (kind === NAMESPACES.kind ? metadata.name : metadata.namespace))
    .filter((namespace) => !limits.covers(namespace));
  if (beyond.length) throw new InputError(`You may not try this change in the namespace ${beyond[0]}`);
  draft.unknowns.push(...limits.blindSpots());
}

/** The fleet to work a change into, once all of it has been read. */
export async function currentFleet(source: Source) {
  await source.connected();
  const { state, message } = source.sync();
  if (state !== "live") throw new Error(message ?? "The management cluster is still being read");
  return source.fleet();
}

/** What follows from a draft: as a whole, and for each deployment that it deploys anew or deletes itself. */
export async function planDraft(source: Source, planner: Planner, draft: FleetDraft) {
  keepWithinLimits(draft, source);
  const suspects = misspellingsIn(draft, !source.limits);
  const misspelt = suspects.filter(({ mayBeElsewhere }) => !mayBeElsewhere);
  for (const { what } of suspects.filter(({ mayBeElsewhere }) => mayBeElsewhere))
    draft.notes.push(`In the workspaces that you may see, there is ${what}. The target may be meant for another.`);
  draft.unknowns.push(...misspelt.map(({ text }) => text));

  const readings = new Readings(source, READING_LIFETIME_MS);
  const seen = new Map<string, Reading>();
  async function read(cluster: string) {
    const reading = await readings.since(0, cluster);
    seen.set(cluster, reading);
    return reading;
  }

  async function effectsOf(draft: FleetDraft) {
    const [deploys, uninstalls] = await Promise.all([
      deploysIn(draft, { source, planner, read }),
      planner.applied.planWith(read, (read) => uninstallPlans(draft, lossesIn(draft), read)),
      draft.namespaces.length && read(MANAGEMENT),
    ]);
    const upgrades = deploys.flatMap((deploy) => deploy.plans);
    const arrivals = deploys.filter(({ isNew }) => isNew);
    return { deploys, losses: uninstalls.losses, plans: withReplacements(uninstalls.plans, upgrades, arrivals) };
  }

  const { deploys, losses, plans: own } = await effectsOf(draft);
  const setOff = await followShipped(source, draft, { deploys, plans: own }, effectsOf);
  const placeOf = ({ cluster, deployment }: Deploy) => ({ cluster, bundle: deployment.metadata.name });
  const deployed = [...deploys, ...setOff.deploys];
  const arrivals = deployed.filter(({ isNew }) => isNew).map(placeOf);
  const installs = [...new Map(arrivals.map((it) => [`${it.cluster} ${it.bundle}`, it])).values()];
  const planned = [...own, ...setOff.plans, ...namespacePlans(draft, seen.get(MANAGEMENT) as Reading)];
  const plans = doubtingUpdates(draft.before, planned, isRegistered(source)).sort(
    (a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk) || planKey(a).localeCompare(planKey(b)),
  );

  const unread = unique([...seen.keys(), ...plans.map(({ cluster }) => cluster)]).flatMap((cluster): Unread[] => {
    const reading = seen.get(cluster);
    const reason = reading && "unread" in reading ? reading.unread : source.cluster(cluster).problem;
    return reason ? [{ cluster, reason }] : [];
  });
  const risk = worstOf<Risk>(RISKS, [worstRisk(plans), draft.unknowns.length || unread.length ? "unknown" : "routine"]);
  const pending = leftOutOf(draft, [...plans, ...deployed.map(placeOf)]);
  const leftOut = pending.length > 0 && `Left out, as it is pending without this change: ${leftOutText(pending)}.`;
  const report = {
    headline: headline(draft, { plans, risk, installs: installs.length, pending, misspelt }),
    risk,
    impact: impactOf(plans),
    plans,
    installs,
    pending,
    unknowns: draft.unknowns,
    notes: unique(present([leftOut, ...draft.notes, !draft.before.version && VERSION_UNKNOWN])),
    unread,
  };
  return { report, misspelt, deploys, losses, setOff: setOff.plans };
}

/** Plans what a change would set off, and changes nothing. Throws an `InputError` for a change that cannot be made. */
export async function forecast(source: Source, planner: Planner, proposal: Proposal) {
  return (await planDraft(source, planner, draftOf(await currentFleet(source), proposal))).report;
}

export type Forecast = Awaited<ReturnType<typeof forecast>>;

/** The same for the texts of files, and for objects named as `KIND/NAMESPACE/NAME`. */
export async function whatIf(source: Source, planner: Planner, request: { apply?: string[]; delete?: string[] }) {
  const { apply: texts = [], delete: names = [] } = request;
  if (!texts.length && !names.length) throw new InputError("Give something to apply or to delete");
  const apply = texts.flatMap((text, at) => {
    try {
      return objectsToApply(text);
    } catch (error) {
      throw new InputError(`Cannot read ${texts.length > 1 ? `text ${at + 1}` : "the text"}: ${messageOf(error)}`);
    }
  });
  return forecast(source, planner, { apply, delete: names.map(referenceIn) });
}
