import { expect, test } from "vitest";
import { compareObjects } from "./object/compare";
import { app, widget } from "./object/objects.fixture";
import { compareValues } from "./values/compare";
import { compareData } from "./values/data";
import { isTelling, withoutNoise } from "./without-noise";
import { changeText } from "./wording";

const env = (text) => text && { env: text.split(" ").map(([name, value]) => ({ name, value })) };

const COMPARISONS = {
  "a Deployment": [app, compareObjects],
  "a custom resource with no schema": [widget, compareObjects],
  "two versions of an object": [app, (left, right) => compareData({ path: "", left, right })],
  values: [(values) => values, compareValues],
};
const EDITS = [
  ["A1 B2", "Z0 A1 B3", ["B: 2 → 3", "Z: added (0)"]],
  ["A1 B2 C3", "B2 C4", ["A: removed (was 1)", "C: 3 → 4"]],
  ["A1 B2", "B2 C3", ["A: removed (was 1)", "C: added (3)"]],
  ["", "A1 B2", ["A: added (1)", "B: added (2)"]],
  ["A1 B2", "", ["A: removed (was 1)", "B: removed (was 2)"]],
];

test.each(Object.keys(COMPARISONS).flatMap((name) => EDITS.map((edit) => [name, ...edit])))(
  "in %s, env %j against %j is compared by name",
  (name, before, after, expected) => {
    const [make, compare] = COMPARISONS[name];
    const [desired, live] = [before, after].map((text) => make({ ...env(text) }));
    const found = compare(desired, live).filter(isTelling);
    const said = found.map((one) => changeText(one, { desired, live }).replace(/^env | of container app/g, ""));
    expect(said).toEqual(expected);
    // The paths are exact, so applying the differences gives the live items.
    const items = (tree) =>
      JSON.stringify(tree)
        .match(/\{"name":"[A-Z]"[^}]*\}|"env"/g)
        ?.sort();
    expect(items(withoutNoise(desired, live, found).tree)).toEqual(items(live));
  },
);

test("in a custom resource, an extra item and another order are still drift", () => {
  const [desired, live] = [widget(env("A1 B2")), widget(env("C3 B4 A1"))];
  const found = compareObjects(desired, live);
  expect(found.map((one) => `${one.verdict} ${changeText(one, { desired, live })}`)).toEqual([
    "drift env: in another order",
    "drift env B: 2 → 4",
    "drift env C: added (3)",
  ]);
  expect(withoutNoise(desired, live, found).tree).toEqual(live);
});

test("items that share a name are compared by position", () => {
  const found = compareData({ path: "", left: env("A1 A2"), right: env("A1 A3") });
  expect(found.map(({ path }) => path)).toEqual(["/env/1/value"]);
});
