import { groupBy, present, unique } from "@/lib/base/collections";
import { oneLine } from "../run";
import type { Order, Result } from "./decide";
import type { Followed } from "./follow";
import { commandText, confirmFlags, placesOf } from "./shown";

/** How a command that decides ends. All pure. */

export function exitStatusOf({ items, skipped, problem }: Result, { timeoutMs }: Order) {
  const isFine = ({ outcome }: Followed) => (outcome === "underway" ? timeoutMs === 0 : outcome !== "not-done");
  return items.every(isFine) && !skipped.length && !problem ? 0 : 1;
}

const HEADINGS: Record<Followed["outcome"], string> = {
  done: "Done",
  waiting: "Waiting",
  underway: "Not seen to end",
  "not-done": "Not done",
};

function adviceFor({ state, outcome }: Followed, order: Order) {
  if (state === "frozen" && outcome === "waiting")
    return `It goes by itself when the freeze ends. To go sooner: ${commandText(order, "approve", "--break-freeze")}`;
  return state === "halted" && `To go on all the same: ${commandText(order, "promote")}`;
}

export function summaryText({ items, skipped, problem, confirmNames, url }: Result, order: Order) {
  const { isDryRun, timeoutMs } = order;
  const confirming = confirmFlags(confirmNames);
  if (isDryRun) return `This is a dry run, so nothing was decided.${confirming && ` A script needs: ${confirming}`}`;
  const lineOf = ({ outcome, state, message }: Followed) =>
    present([
      `${outcome === "underway" && !timeoutMs ? "Not followed" : HEADINGS[outcome]} (${state})`,
      outcome !== "done" && message,
    ]);
  return present([
    "\n",
    ...[...groupBy(items, (item) => lineOf(item).join()).values()].map((own) => {
      const [heading, message] = lineOf(own[0]);
      return present([`${heading}: ${placesOf(own)}`, message]).join(". ");
    }),
    ...[...groupBy(skipped, ({ reason }) => reason)].map(([reason, own]) => `Not decided: ${placesOf(own)}. ${reason}`),
    problem,
    ...unique(items.map((item) => adviceFor(item, order))),
    url && `The receipt is at ${url}`,
  ])
    .map(oneLine)
    .join("\n");
}
