import { expect, it } from "vitest";
import { emptinessOf } from "./coverage";

const WHOLE = { clusters: 3, checked: 3, checking: 0, objects: 40, unread: [] };

it.each([
  [{}, "No drift"],
  [{ checking: 1 }, "Still checking"],
  [{ checked: 2 }, "No drift in what was checked"],
  [{ unread: [{ cluster: "fleet-default/prod-1", reason: "A release is corrupt" }] }, "No drift in what was checked"],
  [{ behindClusters: 1 }, "No drift at the last check"],
  [{ checked: 0 }, "Nothing was checked"],
  [{ objects: 0 }, "Nothing was checked"],
])("an empty list with %j says %s", (gap, title) => {
  const said = emptinessOf("drift", { ...WHOLE, ...gap });
  expect(said.title).toBe(title);
  expect(said.tone === "success").toBe(title === "No drift");
});
