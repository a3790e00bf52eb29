import { expect, it } from "vitest";
import { object } from "../pending/world.fixture";
import { base64 } from "../upgrade/staged.fixture";
import { DIFF_LIMITS, diffsOf } from "./diffs";

/** One plan for each pair of sides, each with the one part `p`. */
function diffsFor(sides, bundleOf = () => "web") {
  const plans = sides.map((_, at) => ({ bundle: bundleOf(at), upgrade: { key: `${at}`, parts: [{ id: "p" }] } }));
  const versionsOf = (key) => ({ allSecrets: [], objects: new Map([["p", { ...sides[key], differences: [] }]]) });
  return diffsOf(plans, versionsOf);
}
const settings = (data) => object("ConfigMap", "web/settings", { data });

it("gives one diff for 2,000 clusters that change alike", () => {
  const sides = Array.from({ length: 2_000 }, () => ({ before: settings({ a: "1" }), after: settings({ a: "2" }) }));
  const [only, ...others] = diffsFor(sides);
  expect([only.keys.length, others]).toEqual([2_000, []]);
  expect(only.diff).toContain('-  a: "1"\n+  a: "2"');
});

it("shows that a secret value changes, in words that fit every cluster", () => {
  const secret = (password) => object("Secret", "web/db", { data: { password: base64(password) } });
  const diffs = diffsFor(["one", "two"].map((it) => ({ before: secret(`old-${it}`), after: secret(`new-${it}`) })));
  expect(diffs).toMatchObject([{ keys: ["0", "1"] }]);
  expect(diffs[0].diff).toContain("-  password: [masked]\n+  password: [masked]");
});

it("keeps to its limits when every cluster differs, and still reaches the last bundle", () => {
  const sides = Array.from({ length: 2_000 }, (_, at) => ({ after: settings({ text: `line ${at}\n`.repeat(3_000) }) }));
  const diffs = diffsFor(sides, (at) => (at < 1_999 ? "web" : "last"));
  expect(diffs.map(({ diff }) => diff).join("").length).toBeLessThanOrEqual(DIFF_LIMITS.all);
  expect(diffs[1]).toMatchObject({ keys: ["1999"], diff: expect.stringMatching(/too long to show @@$/) });
});
