import { counted, present, someOf } from "@/lib/base/collections";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { HoldRow, HoldsReport } from "@/lib/server/views/reports";
import { SERVER_OPTIONS } from "./api-client";
import { defineCommand, type Flags, switchFlag } from "./command";
import { printReport, workspacesSeenBy } from "./limited-view";
import { withApi } from "./local-api";
import { LIVE_OPTIONS } from "./options";
import { oneLine } from "./run";

const OPTIONS = {
  ...LIVE_OPTIONS,
  ...SERVER_OPTIONS,
  all: switchFlag("List everything that is pending, also what needs no decision"),
  json: switchFlag("Print JSON"),
};

const GATE_TEXTS: Record<string, string | undefined> = {
  absent: "The gate is not installed, so only a guard can hold anything.",
  down: "The gate is down. It carries out decisions once it is back.",
};

function holdLines({ id, action, risk, state, states, headline, cause, releases, clusters, since }: HoldRow) {
  const counts = Object.entries(states).map(([name, count]) => `${count} ${name}`);
  const what = present([someOf(releases, 5), someOf(clusters, 5)]).join(" on ");
  return [
    `${id}  ${action}  ${counts.length > 1 ? counts.join(", ") : state}  [${risk}]`,
    ...[headline, what + (since ? `, since ${since}` : ""), cause].map((text) => `  ${oneLine(text)}`),
  ].join("\n");
}

function othersText(others: HoldRow[]) {
  const unheld = others.filter(({ states }) => states["not-held"]).length;
  const warning = unheld ? ` Nothing holds ${unheld} of them, although they are not routine.` : "";
  return others.length > 0 && `With --all, this lists ${counted(others.length, "more pending change")}.${warning}`;
}

function holdsText({ holds, unread, gate }: HoldsReport, others: HoldRow[], nothing: string) {
  return present([
    ...holds.map(holdLines),
    !holds.length && `${nothing}${unread.length ? " in what could be read" : ""}.`,
    othersText(others),
    GATE_TEXTS[gate.state],
    unread.length > 0 && ["Not read:", ...unread.map(({ cluster, reason }) => `  ${cluster}: ${reason}`)].join("\n"),
  ]).join("\n\n");
}

const run = ({ all, json, ...values }: Flags<typeof OPTIONS>) =>
  withApi(values, { isReadOnly: true, hurry: {} }, async (api) => {
    const pending = await api.get<HoldsReport>("/reports/holds");
    const isListed = (hold: HoldRow) => all || hold.waitsForDecision;
    const report = { ...pending, holds: pending.holds.filter(isListed) };
    const others = pending.holds.filter((hold) => !isListed(hold));
    const text = holdsText(report, others, all ? "Nothing is pending" : "Nothing waits for a decision");
    printReport(report, text, { json, workspaces: await workspacesSeenBy(api) });
    return report.unread.some(({ cluster }) => cluster === MANAGEMENT) ? 2 : 0;
  });

export const holds = defineCommand({
  name: "holds",
  summary: "List the deletions and upgrades that wait for a decision",
  flags: OPTIONS,
  details: "It changes nothing. Exit status: 0 listed, 2 the gate's records could not be read.",
  run,
});
