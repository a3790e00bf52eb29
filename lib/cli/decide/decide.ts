import { counted, present, unique } from "@/lib/base/collections";
import { InputError, messageOf } from "@/lib/base/errors";
import type { RecoveryChoice } from "@/lib/holds/state";
import type { Plan } from "@/lib/plan/types";
import { offersBackup } from "@/lib/plan/undo";
import { withRecoveryTerms } from "@/lib/policy/recovery";
import type { SessionView } from "@/lib/server/views/access";
import type { DeletionDetail, DeletionItem } from "@/lib/server/views/fleet";
import type { Receipt } from "@/lib/server/views/receipts";
import type { HoldsReport } from "@/lib/server/views/reports";
import { type ApiClient, unlessMissing } from "../api-client";
import { FOR_GOOD } from "../recovery-choice";
import { type Followed, follow } from "./follow";
import { actionOf, type CommandVerdict, type Coverage, coverageOf, selectedIn } from "./selection";
import { sendDecision, type Terminal } from "./send";
import { commandText, confirmFlags, intentLines, placesOf, planText, refusalLines } from "./shown";

/** Shows a hold's plans, decides on exactly those, and follows the work. */

export interface Order {
  id: string;
  verdict: Exclude<CommandVerdict, "break-freeze">;
  reason: string;
  cluster?: string[];
  release?: string[];
  confirm?: string[];
  recovery?: RecoveryChoice;
  breaksFreeze?: boolean;
  isDryRun?: boolean;
  /** How long to follow the work. 0 does not wait for it. */
  timeoutMs: number;
  /** The flags that choose the fleet and the items, for the commands that it suggests. */
  reaching?: string[];
}

/** The JSON of the commands that decide. */
export interface Result {
  id: string;
  verdict: Order["verdict"];
  plans: Plan[];
  confirmNames: string[];
  /** The names of those that this run stored. */
  decisions: string[];
  items: Followed[];
  skipped: (Pick<DeletionItem, "id" | "title" | "cluster"> & { reason: string })[];
  problem?: string;
  url?: string;
}

async function pageOf(api: ApiClient, id: string) {
  const { holds, unread } = await api.get<HoldsReport>("/reports/holds");
  const hold = holds.find((candidate) => candidate.id === id);
  if (hold) return `/${hold.action === "upgrade" ? "upgrades" : "deletions"}/${id}`;
  const receipt = /^\w+$/.test(id) ? await api.get<Receipt>(`/receipts/${id}`).catch(unlessMissing) : undefined;
  const states = Object.entries(receipt?.states ?? {}).map(([state, count]) => `${count} ${state}`);
  if (receipt) throw new InputError(`${id} is no longer pending. Its receipt says: ${states.join(", ")}.`);
  const where = `${api.url ? " that the token may view" : ""}${unread.length ? " in what could be read" : ""}`;
  throw new InputError(`There is no hold "${id}"${where}. To list them, run: holdfast holds`);
}

async function typedNames(names: string[], given: string[], { ask }: Terminal) {
  const missing = names.filter((name) => !given.some((typed) => typed.trim() === name));
  for (const name of missing) {
    const typed = await ask(`This destroys data. Type ${name} to confirm: `);
    if (typed === name) continue;
    const flags = confirmFlags(missing);
    throw new InputError(
      typed === undefined
        ? `This destroys data, so nothing was approved. To confirm it, add: ${flags}`
        : `That is not ${name}. Nothing was approved.`,
    );
  }
  return names;
}

/** No controller may delete what a guard refused, so whoever stores the approval carries it out. */
const isCarriedOutHere = (api: ApiClient, { verdict }: Order, items: DeletionItem[]) =>
  !api.url && verdict === "approve" && items.some(({ guarded }) => guarded);

function demandPossible(api: ApiClient, order: Order, { open }: Coverage, { workspaces }: SessionView) {
  if (order.recovery && !open.length)
    throw new InputError("None of this needs an approval, so --for-good and --backup can change nothing.");
  if (order.recovery === "backup" && !open.some(({ plans }) => plans.some(offersBackup)))
    throw new InputError("This plan offers no backup, so leave out --backup.");
  if (order.timeoutMs < Infinity && isCarriedOutHere(api, order, open))
    throw new InputError(
      "With a kubeconfig, this command itself carries out what a guard refused. Leave out --no-wait and --timeout, or use --server.",
    );
  if (order.breaksFreeze && !workspaces.some(({ permissions }) => permissions.includes("break-freeze")))
    throw new InputError("You lack the permission to break a freeze. Nothing was decided.");
}

function countdownText(api: ApiClient, order: Order, approved: DeletionItem[]) {
  const last = approved
    .filter(({ approvals }) => !approvals || approvals.given.length + 1 >= approvals.needed)
    .filter(({ ahead, deferral }) => !ahead && (!deferral || (order.breaksFreeze && deferral.reason === "freeze")));
  const seconds = Math.max(0, ...last.map(({ countdownSeconds = 0 }) => countdownSeconds));
  const block = commandText(order, "block");
  if (isCarriedOutHere(api, order, approved))
    return `This command carries it out, so leave it running.${seconds ? ` For ${counted(seconds, "second")}, Ctrl-C stops it.` : ""}`;
  return (
    order.verdict === "approve" &&
    seconds > 0 &&
    `Data is deleted after a count-down of ${counted(seconds, "second")}. Ctrl-C does not stop that, but this does: ${block}`
  );
}

/** A revision also changes with each decision, so after our own approval only the rest of it can be compared. */
const plansRevision = ({ id, revision }: DeletionItem) => `${id} ${revision.split(".").slice(0, 2)}`;

class Deciding {
  readonly decisions: string[] = [];
  readonly refused: Coverage["refused"] = [];
  problem?: string;

  constructor(
    private readonly api: ApiClient,
    private readonly order: Order,
    private readonly terminal: Terminal,
  ) {}

  async send(verdict: CommandVerdict, items: DeletionItem[], confirm?: string[]) {
    const { reason, recovery } = this.order;
    const decision = {
      verdict,
      reason,
      items: items.map(({ id, revision }) => ({ id, revision })),
      ...(verdict === "approve" && { confirm, recovery }),
    };
    const isForGuards = items.some(({ guarded }) => guarded);
    const { name, trouble } = await sendDecision(this.api, decision, { isForGuards }, this.terminal);
    this.decisions.push(name);
    this.problem ??= trouble;
    this.terminal.say(trouble ?? `The decision is stored${isForGuards ? "" : ` as ${name}`}.`);
  }

  async breakFreeze(page: string, shown: DeletionItem[], user: string) {
    const known = new Set(shown.map(plansRevision));
    const ids = new Set(shown.map(({ id }) => id));
    const detail = await this.api.get<DeletionDetail>(page).catch(unlessMissing);
    const frozen = (detail?.items ?? []).filter((item) => ids.has(item.id) && actionOf(item, "break-freeze"));
    const changed = frozen.filter((item) => !known.has(plansRevision(item)));
    if (changed.length)
      throw new InputError(`The plan for ${placesOf(changed)} has changed since it was shown. Review it again.`);
    if (!frozen.length) this.terminal.say("No freeze keeps it waiting, so none was broken.");
    const coverage = coverageOf(frozen, "break-freeze", user);
    this.refused.push(...coverage.refused);
    for (const line of intentLines("break-freeze", coverage).filter((text) => !text.startsWith("Earlier")))
      this.terminal.say(line);
    if (coverage.open.length) await this.send("break-freeze", coverage.open);
  }

  /** Once something is stored, a failure no longer means that nothing was decided. */
  readonly failed = (error: unknown) => {
    if (!this.decisions.length) throw error;
    this.problem = `The freeze was not broken. ${messageOf(error)}`;
    this.terminal.say(this.problem);
  };
}

export async function decide(api: ApiClient, order: Order, terminal: Terminal): Promise<Result> {
  const { id, verdict, recovery, timeoutMs } = order;
  const page = await pageOf(api, id);
  const [detail, session] = await Promise.all([api.get<DeletionDetail>(page), api.get<SessionView>("/session")]);
  const selected = selectedIn(detail.items, { cluster: order.cluster, release: order.release });
  const coverage = coverageOf(selected, verdict, session.user);
  const { open, already } = coverage;
  const items = [...open, ...already];
  if (!items.length) throw new InputError(refusalLines(verdict, coverage.refused).join("\n"));
  demandPossible(api, order, coverage, session);

  const asChosen = (plan: Plan) => (recovery === "none" ? withRecoveryTerms(plan, FOR_GOOD) : plan);
  const plans = [...open.flatMap((item) => item.plans.map(asChosen)), ...already.flatMap((item) => item.plans)];
  const confirmNames = verdict === "approve" ? unique(open.flatMap((item) => item.confirmNames)) : [];
  terminal.say([planText(plans), ...intentLines(verdict, coverage)].join("\n"));

  const deciding = new Deciding(api, order, terminal);
  let followed: Followed[] = [];
  if (!order.isDryRun) {
    if (open.length) await deciding.send(verdict, open, await typedNames(confirmNames, order.confirm ?? [], terminal));
    if (order.breaksFreeze) await deciding.breakFreeze(page, items, session.user).catch(deciding.failed);
    for (const text of present([countdownText(api, order, open)])) terminal.say(text);
    followed = await follow({ api, id, page, verdict, items, timeoutMs }, terminal);
  }
  const skipped = [...coverage.refused, ...deciding.refused].map(({ item, reason }) => ({
    id: item.id,
    title: item.title,
    cluster: item.cluster,
    reason,
  }));
  const { decisions, problem } = deciding;
  const url = api.url && api.url + page;
  return { id, verdict, plans, confirmNames, decisions, items: followed, skipped, problem, url };
}
