import { patiently, persistently } from "./patience";

/** How often the admin decides on a plan with gaps, and does not wait for the cluster to be read. */
const HASTY_ODDS = 0.2;

/** Makes each reason unique, so that a stored decision can be told by it. */
let tries = 0;

const isComplete = ({ plans }) => plans.every(({ basis, unknowns }) => basis === "cluster" && !unknowns.length);

/**
 * Decides about one pending item. `target` is the UID of what is held, unless that is an upgrade. `atStake` gives the
 * UIDs that an approval of the item lets go, and `isShown` says whether its plan is the one that the admin waits for.
 */
export function adminOf({ browser, witness, record, dice }, pending) {
  const { list, title, store, target, atStake, isShown = () => true, hasNoRoute } = pending;
  const isHasty = dice.chance(HASTY_ODDS) || hasNoRoute;
  const item = () => browser.item(list, title);

  /** Gives the item once it is shown with this verdict open. */
  async function offered(verdict) {
    const shown = await item();
    const action = shown?.actions.find((one) => one.verdict === verdict);
    if (!action || action.unavailable)
      throw new Error(`${verdict} is not open: ${action?.unavailable ?? shown?.state}`);
    if (!isShown(shown)) throw new Error(`its plan does not show all that is at stake, and is ${shown.risk}`);
    if (!isHasty && !isComplete(shown)) throw new Error(`its plan has gaps: ${shown.plans[0].unknowns}`);
    return shown;
  }

  function noteAnswer(decision, { status, body }) {
    const { verdict, reason } = decision;
    if (status >= 500) return record.count("decisions unanswered", `${reason}: ${body.error}`);
    if (status >= 400) {
      decision.refusal = body.error;
      return record.count("decisions refused", `${reason}: ${body.error}`);
    }
    decision.name = body.name;
    record.count(`decisions acknowledged: ${verdict}`, `${reason} is ${body.name}`);
    return witness.acknowledge(decision);
  }

  /** One try. The decision has a `name` if it was acknowledged, a `refusal` if it was refused, and `stored` if it was. */
  async function send(verdict, shown) {
    const { id, revision, confirmNames: confirm } = shown;
    const reason = `${verdict} ${title}, try ${++tries}`;
    // A keep or a rescue lets the deployment go, and nothing else.
    const uids = verdict === "approve" || verdict === "block" ? atStake(shown) : [target];
    const decision = { verdict, reason, id, target, uids, wasComplete: isComplete(shown), sentAt: Date.now() };
    decision.find = () => persistently("the stored decision", () => store.find(decision));
    await witness.expect(decision);
    await noteAnswer(decision, await browser.decide({ verdict, reason, items: [{ id, revision }], confirm }));
    decision.stored = await decision.find();
    return decision;
  }

  /** No fault is a reason to drop a decision, unless its store has an excuse. */
  async function hasEnded(decision) {
    const why = await store.whyEnded(decision);
    if (!why) return false;
    const excuse = store.excuse(decision);
    if (excuse) record.count(`decisions lapsed, as ${excuse}`, `"${decision.reason}": ${why}`);
    else record.violation("decision lost", `"${decision.reason}": ${why}`);
    return true;
  }

  const shown = (verdict) => patiently(`${title} to be open to ${verdict}`, () => offered(verdict));
  function decide(verdict) {
    let decision;
    return patiently(`a decision to ${verdict} ${title}`, async () => {
      // A block whose answer was lost may show only now.
      if (verdict === "block" && decision?.stored && (await item())?.state === "blocked") return decision;
      decision = await send(verdict, await offered(verdict));
      if (decision.refusal) throw new Error(decision.refusal);
      // A block with no answer may have lost, so the admin looks.
      const isInDoubt = verdict === "block" && !decision.name && (await item())?.state !== "blocked";
      return decision.stored && !isInDoubt && decision;
    });
  }

  return {
    shown,
    offered,
    send,
    decide,
    item,
    /** Waits for a decision to be carried out, and gives it again only if it has ended without that. */
    async seeThrough(decision, isDone) {
      const outcome = await patiently(
        `"${decision.reason}" to be carried out`,
        async () => ((await isDone()) && "done") || ((await hasEnded(decision)) && "ended"),
      );
      if (outcome === "done") return;
      await patiently(`${title} to say why its decision ended`, async () => (await isDone()) || (await item()).message);
      if (!(await persistently("a look at the cluster", isDone)))
        await this.seeThrough(await decide(decision.verdict), isDone);
    },
  };
}
