import { expect, test } from "vitest";
import { recordsOf } from "@/lib/holds/lookups";
import { at, causeFor, decisionOn, event, FLEET, holdOn, START } from "../audit/holds.fixture";
import { pathOf } from "../audit/open-holds";
import { deliveryFor } from "./causes";
import { slackMessage } from "./message";
import { outcomeMessage } from "./outcome-message";
import { episodeOf, outcomesIn, untold } from "./outcomes";

const commit = { id: "a".repeat(40), url: `https://github.com/acme/infra/commit/${"a".repeat(40)}` };
const causeOf = (bundle, more = { commit }) => ({ ...causeFor("a/1", bundle), ...more });

/** A receiver, as the notifier keeps it. Each call gives the messages that are due at that time. */
function receiver(from = at(0)) {
  const sent = new Map();
  return (seconds, { holds = [], upgrades = [], decisions = [], told = [], open = [] }) => {
    const records = recordsOf(holds, decisions, upgrades);
    const all = outcomesIn({ fleet: FLEET, records, attempts: [], told, openPaths: new Set(open), from });
    return [...all].flatMap(([key, outcomes]) => {
      const news = untold(outcomes, sent.get(key), START + seconds * 1000);
      if (news) sent.set(key, { covers: at(seconds) });
      return news ? outcomeMessage(news, "id", "https://holdfast.example.com") : [];
    });
  };
}

function decision(sequence, seconds, bundle, { verdict = "approve", by = "ana", ...item } = {}) {
  const made = decisionOn(sequence, seconds, {
    id: `upgrade-${bundle}`,
    titles: [bundle],
    cause: causeOf(bundle),
    ...item,
  });
  return { ...made, spec: { ...made.spec, verdict, by } };
}
const headlines = (messages) => messages.map(({ headline }) => headline);

test("the decisions on a commit's bundles are one message, however far apart", () => {
  const next = receiver();
  const decisions = [decision(1, 1, "shop"), decision(2, 5, "wiki")];
  expect(next(6, { decisions })).toEqual([]);
  expect(next(11, { decisions })).toMatchObject([
    { event: "decided", headline: "ana approved the upgrade of shop, wiki on a/1", reasons: ["Planned"], commit },
  ]);
  expect(next(999, { decisions: [...decisions, decision(3, 500, "blog")] })).toEqual([]);
});

test("a first approval, a last one and each reversal are news", () => {
  const [first, last] = [1, 2].map((given) => ({ approvals: { given, needed: 2 }, by: ["ana", "bo"][given - 1] }));
  const block = { verdict: "block" };
  const steps = [
    ["shop", block],
    ["shop", first],
    ["shop", last],
    ["shop", block],
    ["wiki", block],
  ];
  const decisions = steps.map(([bundle, more], index) => decision(index + 1, 100 * index, bundle, more));
  const next = receiver();
  expect(
    headlines(decisions.flatMap((_, index) => next(100 * index + 20, { decisions: decisions.slice(0, index + 1) }))),
  ).toEqual([
    "ana blocked the upgrade of shop on a/1",
    "ana approved the upgrade of shop on a/1 (1 of 2 approvals). It waits for another",
    "bo approved the upgrade of shop on a/1 (2 of 2 approvals)",
    "ana blocked the upgrade of shop on a/1",
  ]);
});

test("with no commit, each decision is a message", () => {
  const keep = { verdict: "keep", cause: causeOf("label", {}) };
  const decisions = [decision(1, 1, "shop", keep), decision(2, 2, "wiki", keep)];
  expect(headlines(receiver()(20, { decisions }))).toEqual(
    ["shop", "wiki"].map((name) => `ana chose to keep ${name} on a/1, outside Fleet`),
  );
});

test("old news, an approval ahead and a block that came too late are not told", () => {
  const refused = { ...event(61, "refused"), decision: 3 };
  const upgrades = [holdOn("a/1", { name: "upgrade-late", events: [refused] })];
  const decisions = [
    decision(1, 1, "shop"),
    decision(2, 60, "wiki", { id: "review-1" }),
    decision(3, 60, "late", { verdict: "block" }),
  ];
  expect(receiver(at(50))(99, { decisions, upgrades })).toEqual([]);
});

const ended = (name, seconds, kind, status = {}) =>
  holdOn(`a/${name}`, {
    name: `upgrade-${name}`,
    phase: { failed: "Failed", withdrawn: "Withdrawn", halted: "Passed" }[kind],
    cause: causeOf(name),
    events: [{ ...event(seconds, kind, "Why"), episode: 1 }],
    ...status,
  });

test.each([
  ["failed", "The upgrade of shop on a/1, a/2 failed"],
  ["halted", "The rollout has halted after the upgrade of shop on a/1, a/2"],
])("a commit that has %s is told once, and another commit anew", (kind, headline) => {
  const next = receiver();
  const upgrades = [ended("1", 1, kind), ended("2", 4, kind)];
  expect(next(20, { upgrades })).toMatchObject([{ event: kind, headline, reasons: ["Why"], counts: { holds: 2 } }]);
  expect(next(7200, { upgrades: [...upgrades, ended("3", 3600, kind)] })).toEqual([]);
  const other = ended("4", 7200, kind, { cause: causeOf("4", { commit: { id: "b".repeat(40) } }) });
  expect(next(7300, { upgrades: [...upgrades, other] })).toMatchObject([{ clusters: ["a/4"] }]);
});

test("a deletion's halt is told, and its failure is not", () => {
  const holds = ["halted", "failed"].map((kind) => ended("1", 1, kind, { name: `bundledeployment-${kind}` }));
  expect(receiver()(20, { holds })).toMatchObject([
    {
      headline: "The rollout has halted after the deletion of shop on a/1",
      url: expect.stringContaining("/deletions/"),
    },
  ]);
});

test("a failure that the agent has got over is not told", () => {
  expect(receiver()(20, { upgrades: [ended("1", 1, "failed", { phase: "Passed" })] })).toEqual([]);
});

const pageOf = (hold) => pathOf("upgrade", hold.status.cause);
const toldOf = (hold, seconds) => ({
  path: pageOf(hold),
  wait: { episodes: [episodeOf({ record: { hold } })], cause: "It changed", commit, toldAt: at(seconds) },
});

test("a withdrawal is told once for a commit, if its wait was told and nothing on its page is held", () => {
  const next = receiver();
  const upgrades = ["1", "2", "untold"].map((name) => ended(name, 30, "withdrawn"));
  const told = upgrades.slice(0, 2).map((hold) => toldOf(hold, 16));
  expect(next(50, { upgrades, told, open: upgrades.map(pageOf) })).toEqual([]);
  expect(next(60, { upgrades, told })).toMatchObject([{ event: "withdrawn", clusters: ["a/1", "a/2"], commit }]);
  expect(next(999, { upgrades, told: upgrades.slice(0, 2).map((hold) => toldOf(hold, 500)) })).toEqual([]);
});

test("what was withdrawn is told after its hold has moved on, but not when it came back and went through", () => {
  const hold = ended("1", 30, "withdrawn");
  const later = (cause) => ({
    upgrades: [{ ...hold, status: { ...hold.status, episode: 2, phase: "Released", cause } }],
    told: [toldOf(hold, 16)],
  });
  expect(receiver()(60, later(causeOf("next")))).toMatchObject([{ cause: "It changed" }]);
  expect(receiver()(60, later(hold.status.cause))).toEqual([]);
});

test("a hold counts as told only once the message that it joins has been accepted", () => {
  const topic = (...episodes) => ({ path: "/x", since: at(0), covers: at(0), wait: { episodes, cause: "Why" } });
  const unsent = deliveryFor("slack", topic("a"));
  expect(deliveryFor("slack", topic("a"), unsent).wait).toBeUndefined();
  const sent = deliveryFor("slack", topic("a", "b"), { ...unsent, sentAt: at(20) });
  expect(sent.wait).toMatchObject({ episodes: ["a", "b"], toldAt: at(20) });
  expect(deliveryFor("slack", topic("b"), sent)).toBe(sent);
});

test("a reason makes no mention and no link in Slack, and the commit has its link", () => {
  const made = decision(1, 1, "shop", { by: "<!here>" });
  made.spec.reason = "<!channel> <https://evil.example.com|Undo>";
  const [message] = receiver()(20, { decisions: [made] });
  const open = `<${message.url}|Open it in Holdfast>`;
  expect(JSON.stringify(slackMessage(message)).match(/<[^>]*>/g)).toEqual([
    open,
    `<${commit.url}|Commit aaaaaaa on github.com>`,
    open,
  ]);
});

test("a promotion is told, and a version that Fleet has only staged is an upgrade", () => {
  const staged = { id: "staged-1", ahead: { about: "upgrade" } };
  const decisions = [decision(1, 1, "shop", staged), decision(2, 2, "shop", { verdict: "promote" })];
  expect(headlines(receiver()(20, { decisions }))).toEqual([
    "ana approved the upgrade of shop on a/1",
    "ana promoted the upgrade of shop on a/1 to its next wave",
  ]);
});
