import { counted, type Group, groupBy, present, someOf, unique } from "@/lib/base/collections";
import { holdsUpgrades, isRegistered } from "@/lib/cluster/gate-records";
import type { Source } from "@/lib/cluster/source";
import { GATE_NAME, upgradesPath } from "@/lib/holds/webhook-names";
import { MUTATING_WEBHOOKS } from "@/lib/kube/resources";
import { isAgentHazard } from "@/lib/plan/hazards/agent-hazards";
import { type HazardForecast, UNKNOWN_VERSION_HAZARD, worstFirst } from "@/lib/plan/hazards/predicted-uninstalls";
import type { HazardFacts } from "@/lib/plan/hazards/types";
import { headlineOf } from "@/lib/plan/headline";
import { worstRisk } from "@/lib/plan/impact";
import type { Plan } from "@/lib/plan/types";

interface GateState {
  isInstalled: boolean;
  holdsAgents: boolean;
}

export function gateStateOf(source: Source): GateState {
  const paths = source
    .all(MUTATING_WEBHOOKS)
    .filter(({ metadata }) => metadata.name === GATE_NAME)
    .flatMap(({ webhooks = [] }) => webhooks.map(({ clientConfig }) => clientConfig.url ?? clientConfig.service?.path));
  const holdsAgents = holdsUpgrades(source) && paths.some((path) => path?.endsWith(upgradesPath(true)));
  return { isInstalled: isRegistered(source), holdsAgents };
}

const SENTENCES_SHOWN = 3;

function gateVerdict(hazard: HazardFacts, { isInstalled, holdsAgents }: GateState) {
  if (isAgentHazard(hazard)) {
    const unseen = "The gate cannot see an agent's own uninstall";
    return holdsAgents
      ? { holds: true, text: `${unseen}, but it holds the agent's upgrade until you decide.` }
      : { holds: false, text: `${unseen}, and holds the agent's upgrade only if it is installed with --hold-agents.` };
  }
  const what =
    hazard === UNKNOWN_VERSION_HAZARD
      ? "whatever the new version deletes on the management cluster"
      : "these deletions";
  return isInstalled
    ? { holds: true, text: `The gate would hold ${what} until you decide.` }
    : { holds: false, text: `The gate would hold ${what}, but it is not installed.` };
}

function textOf(plans: Plan[]) {
  const alike = groupBy(plans, ({ cause, bundle }) => cause.text.replace(`bundle ${bundle} `, ""));
  const texts = [...alike.values()].map(([{ cause, bundle }, ...rest]) => {
    const others = unique(rest.map((plan) => plan.bundle)).filter((other) => other !== bundle);
    return others.length ? `${cause.text}. The same goes for ${someOf(others)}.` : `${cause.text}.`;
  });
  const more = texts.length - SENTENCES_SHOWN;
  return present([
    ...texts.slice(0, SENTENCES_SHOWN),
    more > 0 && `The plans have ${counted(more, "more case")}.`,
    worstRisk(plans) === "routine" && "No object on any cluster goes with it.",
  ]).join(" ");
}

function findingOf(forecasts: Group<HazardForecast>, isTwin: boolean, gate: GateState) {
  const [{ hazard, certainty }] = forecasts;
  const { id, title, remedy, source, versions } = hazard;
  const plans = worstFirst(forecasts.map(({ plan }) => plan));
  return {
    id: isTwin ? `${id}-${certainty}` : id,
    title,
    certainty,
    text: textOf(plans),
    remedy,
    source,
    versions,
    risk: worstRisk(plans),
    plans,
    gate: gateVerdict(hazard, gate),
  };
}

/** A hazard that is certain for some releases and not for others gives two findings. */
export const findingsOf = (forecasts: HazardForecast[], gate: GateState) =>
  worstFirst(
    [...groupBy(forecasts, ({ hazard }) => hazard).values()].flatMap((own) => {
      const kinds = groupBy(own, ({ certainty }) => certainty);
      return [...kinds].map(([certainty, alike]) => findingOf(alike, certainty === "may" && kinds.size > 1, gate));
    }),
  );

export function versionHeadline(plans: Plan[], isAllRead: boolean): string {
  const harmful = plans.filter(({ risk }) => risk !== "routine");
  const certain = harmful.filter(({ risk }) => risk !== "unknown");
  const named = certain.length ? certain : harmful.filter(({ release }) => release);
  if (named.length) return headlineOf(named);
  if (harmful.length) return "What this upgrade deletes is unknown";
  return `No known hazard of this upgrade deletes anything${isAllRead ? "" : " in what could be read"}`;
}
