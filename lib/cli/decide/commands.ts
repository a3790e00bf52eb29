import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "@/lib/base/errors";
import { SERVER_OPTIONS } from "../api-client";
import { defineCommand, type Flags, repeatedFlag, switchFlag, valueFlag } from "../command";
import { withApi } from "../local-api";
import { LIVE_OPTIONS } from "../options";
import { choiceIn, RECOVERY_OPTIONS } from "../recovery-choice";
import { answerTo, parseReason, parseWhole, print, printAside, printJson } from "../run";
import { decide, type Order } from "./decide";
import { exitStatusOf, summaryText } from "./summary";

const LONGEST_TIMEOUT_SECONDS = 7 * 24 * 3600;

const REPEATED_IN_ADVICE = ["server", "kubeconfig", "context", "cluster-context", "cluster", "release"] as const;

const OPTIONS = {
  ...LIVE_OPTIONS,
  ...SERVER_OPTIONS,
  reason: valueFlag("Why, for the audit log. Required"),
  cluster: repeatedFlag("Decide only on this cluster, as NAME or NAMESPACE/NAME"),
  release: repeatedFlag("Decide only on this release, as NAME or NAMESPACE/NAME"),
  confirm: repeatedFlag("The name of a release whose data an approval destroys. On a terminal, you are asked"),
  "dry-run": switchFlag("Print the plan, and decide nothing"),
  "no-wait": switchFlag("End once the decision is stored, and do not follow the work"),
  timeout: valueFlag("Stop following the work after this many seconds, and exit with 1. Default: never"),
  json: switchFlag("Print JSON. The plan and the progress then go to standard error"),
};

const APPROVE_OPTIONS = {
  ...OPTIONS,
  ...RECOVERY_OPTIONS,
  "break-freeze": switchFlag("Also let it through a freeze, which takes its own permission"),
};

type Values = Flags<typeof OPTIONS> & Partial<Flags<typeof APPROVE_OPTIONS>> & { id: string };

/** A notification has the link to the hold's page. */
const idIn = (text: string) => text.match(/\/(?:deletions|upgrades)\/(\w+)/)?.[1] ?? text.trim();

function timeoutMsIn({ timeout, "no-wait": noWait }: Values) {
  if (timeout === undefined) return noWait ? 0 : Infinity;
  if (noWait) throw new InputError("Give only one of --no-wait and --timeout.");
  return 1000 * parseWhole("--timeout", timeout, 1, LONGEST_TIMEOUT_SECONDS);
}

function orderIn(verdict: Order["verdict"], values: Values): Order {
  const { reason, cluster, release, confirm, "dry-run": isDryRun } = values;
  if (reason === undefined && !isDryRun) throw new InputError("Say why, for the audit log, with --reason TEXT.");
  return {
    id: idIn(values.id),
    verdict,
    reason: reason === undefined ? "" : parseReason(reason),
    cluster,
    release,
    confirm,
    recovery: choiceIn(values),
    breaksFreeze: values["break-freeze"],
    isDryRun,
    timeoutMs: timeoutMsIn(values),
    reaching: REPEATED_IN_ADVICE.flatMap((flag) =>
      [values[flag] ?? []].flat().flatMap((value) => [`--${flag}`, value]),
    ),
  };
}

function run(verdict: Order["verdict"], values: Values) {
  const order = orderIn(verdict, values);
  const say = values.json ? printAside : print;
  const hurry = verdict === "block" ? { id: order.id } : undefined;
  return withApi(values, { isReadOnly: Boolean(order.isDryRun), hurry }, async (api) => {
    const result = await decide(api, order, { say, ask: answerTo, pause: sleep, now: Date.now });
    say(summaryText(result, order));
    if (values.json) printJson(result);
    return exitStatusOf(result, order);
  });
}

const command = (verdict: Order["verdict"], summary: string) =>
  defineCommand({
    name: verdict,
    summary,
    positionals: { id: "The hold's ID, from holdfast holds, or the address of its page" },
    flags: verdict === "approve" ? APPROVE_OPTIONS : OPTIONS,
    details:
      "It prints the plan, decides on exactly that, and follows the work. Exit status: 0 done, or stored and waiting for what it names; 1 stored, but not all of it was seen to happen; 2 refused, or could not tell.",
    run: (values) => run(verdict, values),
  });

export const DECIDING_COMMANDS = [
  command("approve", "Let a held deletion or upgrade go ahead"),
  command("block", "Keep a held deletion or upgrade from going ahead"),
  command("keep", "Take a held release or cluster out of Fleet, and leave it running"),
  command("promote", "Let a deletion or upgrade go on without waiting for its earlier wave"),
];
