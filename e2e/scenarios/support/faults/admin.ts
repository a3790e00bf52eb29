import { DECISIONS, HOLDS, UPGRADE_HOLDS } from "@/lib/holds/records";
import { isGone } from "@/lib/plan/ledger";
import { patiently, persistently } from "./patience";

const HOLDS_OF = { deletions: HOLDS, upgrades: UPGRADE_HOLDS };

/** How often the admin decides on a plan with gaps, and does not wait for the cluster to be read. */
const HASTY_ODDS = 0.2;

/** Makes each reason unique, so that a stored decision can be told by it. */
let tries = 0;

const claimsLostIn = ({ plans }) =>
  plans
    .flatMap(({ objects }) => objects)
    .filter(({ kind, outcome }) => kind === "PersistentVolumeClaim" && isGone(outcome))
    .map(({ name }) => name);

const isComplete = ({ plans }) => plans.every(({ basis, unknowns }) => basis === "cluster" && !unknowns.length);

/** Decides about one pending change of a release. `losing` are the claims that it would delete. */
export function adminOf({ rig, browser, witness, record, dice }, release, { list, losing }) {
  const made = [];
  const isHasty = dice.chance(HASTY_ODDS);

  /** Gives the item once it is shown with this verdict open, and with these claims at stake. */
  async function offered(verdict) {
    const item = await browser.item(list, release.name);
    const action = item?.actions.find((one) => one.verdict === verdict);
    if (!action || action.unavailable) throw new Error(`${verdict} is not open: ${action?.unavailable ?? item?.state}`);
    const shown = claimsLostIn(item);
    if (!losing.every((name) => shown.includes(name))) throw new Error(`its plan loses [${shown}], as ${item.risk}`);
    if (!isHasty && !isComplete(item)) throw new Error(`its plan has gaps: ${item.plans[0].unknowns}`);
    return item;
  }

  /** An approval covers the claims that were shown. It and a keep cover the deployment of a deletion. */
  function coveredBy(verdict, item) {
    const names = [
      ...(verdict === "approve" ? claimsLostIn(item) : []),
      ...(list === "deletions" && verdict !== "block" ? [release.name] : []),
    ];
    return names.map(release.uidOf);
  }

  function noteAnswer(decision, { status, body }) {
    const { verdict, reason } = decision;
    if (status >= 500) return record.count("decisions unanswered", `${reason}: ${body.error}`);
    if (status >= 400) {
      decision.isVoid = true;
      return record.count("decisions refused", `${reason}: ${body.error}`);
    }
    witness.acknowledge(Object.assign(decision, { name: body.name }));
    record.count(`decisions acknowledged: ${verdict}`, `${reason} is ${body.name}`);
    if (verdict === "block") for (const earlier of made) earlier.isVoid = true;
  }

  /** One try. Gives the decision if it was stored, with a `name` if the dashboard acknowledged it. */
  async function send(verdict, item) {
    const { id, revision, confirmNames: confirm } = item;
    const reason = `${verdict} ${release.name}, try ${++tries}`;
    const decision = { verdict, reason, id, wasComplete: isComplete(item) };
    made.push(decision);
    if (verdict !== "block") await witness.expect(decision, coveredBy(verdict, item));
    noteAnswer(decision, await browser.decide({ verdict, reason, items: [{ id, revision }], confirm }));
    const all = await persistently("the decisions", () => rig.client.list(DECISIONS));
    const spec = all.find((one) => one.spec.reason === reason)?.spec;
    return spec && Object.assign(decision, { sequence: spec.sequence, episode: spec.items[0].episode });
  }

  /** An approval of a plan with gaps lapses when they are filled. No fault is a reason to drop any other decision. */
  async function hasEnded({ id, sequence, episode, reason, wasComplete }) {
    const { status } = (await rig.client.find(HOLDS_OF[list], { name: id })) ?? {};
    const hasLapsed = status?.lapsed >= sequence;
    if (!hasLapsed && !(status?.episode > episode)) return false;
    const how = `"${reason}": ${hasLapsed ? status.message : "its hold began again"}`;
    if (wasComplete) record.violation("decision lost", how);
    else record.count("decisions lapsed, as their plans had gaps", how);
    return true;
  }

  const shown = (verdict) => patiently(`${release.name} to be open to ${verdict}`, () => offered(verdict));
  const decide = (verdict) =>
    patiently(`a decision to ${verdict} ${release.name}`, async () => send(verdict, await offered(verdict)));

  return {
    shown,
    offered,
    send,
    decide,
    item: () => browser.item(list, release.name),
    /** Waits for a decision to be carried out, and gives it again only if it has ended without that. */
    async seeThrough(decision, isDone) {
      const outcome = await patiently(
        `"${decision.reason}" to be carried out`,
        async () => ((await isDone()) && "done") || ((await hasEnded(decision)) && "ended"),
      );
      if (outcome === "ended") await this.seeThrough(await decide(decision.verdict), isDone);
    },
  };
}
