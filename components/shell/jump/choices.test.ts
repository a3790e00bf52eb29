import { expect, test } from "vitest";
import { groupsFor } from "./choices";

const having = (hit) => ({ groups: [{ kind: "cluster", matched: 1, hits: [{ kind: "cluster", ...hit }] }] });
const first = (text, results) => groupsFor(text, results)[0]?.items[0].href;

test.each([
  ["", having({ id: "a/b", name: "b" }), "/"],
  ["Audit", undefined, "/history/audit"],
  ["freezes", undefined, "/policy"],
  ["dr", having({ id: "a/dr-1", name: "dr-1" }), "/drift"],
  ["dr", having({ id: "a/dr", name: "dr" }), "/clusters/a/dr"],
  ["helm", having({ id: "a/helm-1", name: "helm-1" }), "/clusters/a/helm-1"],
  ["shop", having({ kind: "deployment", id: "a/shop", name: "shop", cluster: "a/b" }), "/bundles/a/shop/on/a/b"],
  ["shop", having({ kind: "release", id: "a/b/c/shop", name: "shop" }), "/releases/values?id=a%2Fb%2Fc%2Fshop"],
  ["nowhere", { groups: [] }, undefined],
])("Enter on %j opens the best match (%#)", (text, results, href) => expect(first(text, results)).toBe(href));
