import fc from "fast-check";
import { expect, test } from "vitest";
import { compareObjects } from "./object/compare";
import { managersAfterRevert, overwrittenBy, REVERT_MANAGER, revertedObject } from "./revert";
import { isTelling } from "./without-noise";

const deployment = (spec) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", namespace: "shop" },
  spec: { template: { spec } },
});
const drift = (desired, live) => compareObjects(desired, live).filter(isTelling);
const named = (value) =>
  fc.uniqueArray(fc.record({ name: fc.constantFrom("a", "b", "c", "d"), ...value }, { requiredKeys: ["name"] }), {
    selector: ({ name }) => name,
    minLength: 1,
  });
const word = fc.constantFrom("x", "y", "z");
const containers = named({ image: word, args: fc.array(word, { minLength: 1 }), env: named({ value: word }) });

test("whatever was edited, added, removed or moved, a revert of all of it leaves no drift", () => {
  const property = fc.property(containers, containers, (declared, edited) => {
    const [desired, live] = [declared, edited].map((list) => deployment({ containers: list }));
    expect(drift(desired, revertedObject(desired, live, drift(desired, live)))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("one field goes back into its own container, although the containers are in another order", () => {
  const desired = deployment({
    containers: [
      { name: "a", image: "a:1", workingDir: "/a" },
      { name: "b", image: "b:1" },
    ],
  });
  const live = deployment({
    containers: [
      { name: "b", image: "b:2" },
      { name: "a", image: "a:1" },
    ],
  });
  const removed = drift(desired, live).filter(({ path }) => path.endsWith("/workingDir"));
  expect(revertedObject(desired, live, removed)).toEqual(
    deployment({
      containers: [
        { name: "b", image: "b:2" },
        { name: "a", image: "a:1", workingDir: "/a" },
      ],
    }),
  );
});

test("a Secret's stringData goes back as data", () => {
  const secret = (body) => ({ apiVersion: "v1", kind: "Secret", metadata: { name: "login" }, ...body });
  const desired = secret({ stringData: { user: "app", password: "one" } });
  for (const live of [secret({ data: { password: btoa("two"), more: btoa("x") } }), secret({})])
    expect(revertedObject(desired, live, drift(desired, live))).toEqual(
      secret({ data: { user: btoa("app"), password: btoa("one") } }),
    );
});

test("putting a list back in order is not offered as leaving another edit in it alone", () => {
  const desired = deployment({
    initContainers: [
      { name: "a", image: "a:1" },
      { name: "b", image: "b:1" },
    ],
  });
  const live = deployment({
    initContainers: [
      { name: "b", image: "b:2" },
      { name: "a", image: "a:1" },
    ],
  });
  const [order, image] = drift(desired, live);
  expect(overwrittenBy([order], [order, image])).toBe(image);
  expect(overwrittenBy([order, image], [order, image])).toBeUndefined();
  expect(revertedObject(desired, live, [order, image])).toEqual(desired);
});

test("what a revert wrote becomes the agent's, in the way that the agent writes", () => {
  const entry = (manager, operation, ...keys) => ({
    manager,
    operation,
    apiVersion: "v1",
    fieldsV1: { "f:data": Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
  });
  const after = (managedFields, isApplied) => managersAfterRevert({ metadata: { managedFields } }, isApplied);
  const [ours, theirs] = [entry(REVERT_MANAGER, "Update", "b"), entry("kubectl-edit", "Update", "c")];
  expect(after([entry("fleetagent", "Apply", "a"), ours, theirs], true)).toEqual([
    theirs,
    entry("fleetagent", "Apply", "a", "b"),
  ]);
  expect(after([ours], false)).toEqual([entry("fleetagent", "Update", "b")]);
  expect(after([theirs], true)).toBeUndefined();
});
