import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "@/lib/base/listen";
import { at, causeFor, START } from "../audit/holds.fixture";
import { deliveryFor, hasStayed, isDue, pagesSince, retryAfterMs, topicOf, waitingCauses } from "./causes";
import { headlineHolds, messageOf, slackMessage } from "./message";
import { post } from "./post";

const open = (cluster, seconds = 0, more = {}) => ({
  ...{ about: "deletion", state: "waiting", risk: "outage", cause: causeFor(cluster), since: at(seconds) },
  ...{ releases: ["shop"], clusters: [cluster], workspaces: ["a"], ...more },
});
const causesAt = (seconds, ...holds) => waitingCauses(holds, START + seconds * 1000);
const DASHBOARD = "https://holdfast.example.com";

test("2,000 holds with one cause are one message of a bounded size, with the worst risk", () => {
  const worst = open("a/last", 1, { risk: "data-loss", releases: ["db"] });
  const [waiting, ...others] = causesAt(20, ...Array.from({ length: 1999 }, (_, index) => open(`a/${index}`)), worst);
  expect(others).toEqual([]);
  expect([headlineHolds(waiting).length, headlineHolds(waiting)[0]]).toEqual([200, worst]);
  const message = messageOf(waiting, [], "id", DASHBOARD);
  expect(message).toMatchObject({
    risk: "data-loss",
    cause: "Each of these clusters lost its label",
    counts: { holds: 2000, releases: 2, clusters: 2000 },
  });
  expect(message.clusters).toHaveLength(100);
});

test("nothing is told of what needs no person, or before its cause has settled and been planned", () => {
  expect(causesAt(99, open("a/1", 0, { state: "proceeding" }), open("a/2", 0, { state: "blocked" }))).toEqual([]);
  expect(causesAt(15, open("a/1"))).toEqual([]);
  const unplanned = open("a/2", 0, { state: "proceeding", risk: undefined });
  expect(causesAt(59, open("a/1"), unplanned)).toEqual([]);
  expect(causesAt(60, open("a/1"), unplanned)).toHaveLength(1);
});

test("holds that join a cause need no message, until all that was told of is over", () => {
  const next = (stored, ...holds) => deliveryFor("slack", topicOf(causesAt(999, ...holds)[0]), stored);
  const first = next(undefined, open("a/1"));
  expect(isDue(first, START + 20_000)).toBe(true);
  const joined = next({ ...first, sentAt: at(20) }, open("a/1"), open("a/2", 100));
  expect(next(joined, open("a/2", 100))).toBe(joined);
  expect(isDue(joined, START + 999_000)).toBe(false);

  const again = next(joined, open("a/2", 100, { state: "blocked" }), open("a/3", 500));
  expect(isDue(again, START + 999_000)).toBe(true);
  expect(again.id).not.toBe(first.id);
});

test("a cause that comes and goes is told at most every five minutes", () => {
  const next = (stored, seconds) => deliveryFor("slack", topicOf(causesAt(999, open("a/1", seconds))[0]), stored);
  const third = next(next({ ...next(undefined, 0), sentAt: at(20) }, 40), 80);
  expect([319, 320].map((seconds) => isDue(third, START + seconds * 1000))).toEqual([false, true]);
});

test("tries back off to five minutes, or as the receiver asks", () => {
  expect([1, 2, 3, 2000].map((tries) => retryAfterMs(tries))).toEqual([1000, 2000, 4000, 300_000]);
  expect(retryAfterMs(1, 30_000)).toBe(30_000);
});

test("text from a cluster makes no mention and no link in Slack", () => {
  const evil = `<!channel> @here <https://evil.example.com|Approve> [x](y) ${"&".repeat(5000)}`;
  const [waiting] = causesAt(20, open(evil, 0, { releases: [evil] }));
  const { text, blocks } = slackMessage(messageOf(waiting, [], "id", DASHBOARD));
  const link = `<${DASHBOARD}${waiting.path}|Review it in Holdfast>`;
  const texts = blocks.flatMap((block) => block.elements ?? block.text);
  expect(JSON.stringify([text, texts]).match(/<[^>]*>/g)).toEqual([link, link]);
  expect(text).not.toMatch(/@here|:\/\/evil|\]\(/);
  expect(texts.filter((part) => part.text.includes("evil")).map(({ type }) => type)).toEqual(
    Array(4).fill("plain_text"),
  );
  expect(Math.max(...texts.map((part) => part.text.length))).toBeLessThan(3000);
});

test.each([
  ["https://example.com/guide", "https://example.com/guide"],
  ["javascript:alert(1)", undefined],
])("a held upgrade's message has its warning once, with the fix, and of the link %s only https", (link, kept) => {
  const warning = { code: "data-version", text: "It jumps.", fix: "Migrate first.", link };
  const plan = { action: "upgrade", risk: "outage", release: "a/db", cause: {}, objects: [] };
  const plans = ["a/1", "a/2"].map((cluster) => ({ ...plan, cluster, upgrade: { warnings: [warning] } }));
  const message = messageOf(causesAt(20, open("a/1"))[0], plans, "id", DASHBOARD);
  expect(message.warnings).toEqual([{ ...warning, link: kept }]);
  const slack = JSON.stringify(slackMessage(message));
  expect([slack.includes("Fix: Migrate first."), slack.includes(link)]).toEqual([true, Boolean(kept)]);
});

async function receiver(answer) {
  const server = createServer(answer);
  onTestFinished(() => void server.close());
  return `127.0.0.1:${await listen(server, "127.0.0.1", 0)}/secret`;
}

test("a post has the message's id, and the URL's login", async () => {
  const seen = [];
  const address = await receiver(({ headers }, response) => response.writeHead(204).end(void seen.push(headers)));
  expect(await post(`http://bot:p%40ss@${address}`, "id-1", {})).toBeUndefined();
  expect(seen).toMatchObject([{ "idempotency-key": "id-1", authorization: `Basic ${btoa("bot:p@ss")}` }]);
});

test.each([
  [
    (_, response) => response.writeHead(429, { "retry-after": "7" }).end(),
    { text: "it answered 429", retryAfterMs: 7000 },
  ],
  [({ url }, response) => response.writeHead(302, { location: url }).end(url), { text: "it answered 302" }],
  [({ socket }) => socket.destroy(), { text: expect.stringMatching(/^it could not be reached \([A-Z_]+\)$/) }],
])("a failure is told without the URL (%#)", async (answer, failure) => {
  expect(await post(`http://${await receiver(answer)}`, "id", {})).toEqual(failure);
});

test("a hold that has just moved to another page is not told of at once, unless the gate has just begun", () => {
  const on = (key) => [{ about: "upgrade", cause: { key } }];
  const stayed = (pages, now) => hasStayed({ path: [...pages.keys()][0] }, pages, now);
  const first = pagesSince(on("commit"), undefined, 100_000);
  const moved = pagesSince(on("revert"), first, 101_000);
  const later = pagesSince(on("revert"), moved, 106_000);
  expect([stayed(first, 100_000), stayed(moved, 101_000), stayed(later, 106_000)]).toEqual([true, false, true]);
});
