import { expect, test } from "vitest";
import { failureOf, manifest, namesOf, rendered } from "./render.fixture";
import { byName, STYLES } from "./styles.fixture";

const cases = Object.entries(STYLES).flatMap(([name, style]) => [
  [name, "v0.16.1", style],
  ...(style.onHelm3 ? [[name, "v0.14.3", { ...style, ...style.onHelm3 }]] : []),
]);

test.each(cases)("%s, on %s", async (_, agentVersion, { files, options = {}, objects, hooks = [] }) => {
  const result = await rendered(files, { options, agentVersion, values: options.helm?.values ?? {} });
  expect(byName(result.objects)).toEqual(byName(objects));
  expect(result.hooks.map(({ name }) => name)).toEqual(hooks);
});

test.each([
  ["v0.9.0", []],
  ["v0.10.3", ["after", "crd"]],
  ["v0.10.4", ["crd"]],
  [undefined, ["crd"]],
])("agent %s marks %j as kept", async (agentVersion, kept) => {
  const text = [manifest("before"), manifest("crd", "", "CustomResourceDefinition"), manifest("after")].join("---\n");
  const { objects } = await rendered({ "a.yaml": text }, { agentVersion });
  expect(namesOf(objects.filter(({ metadata }) => metadata.annotations))).toEqual(kept);
});

test("raw YAML that is marked as a hook is uncertain while the agent's version is not known", async () => {
  const { files } = STYLES["raw YAML that is marked as a hook"];
  const { uncertain } = await rendered(files, { agentVersion: undefined });
  expect(uncertain).toMatchObject([{ object: { metadata: { name: "a" } }, reason: expect.stringContaining("agent") }]);
});

const overlaid = { yaml: { overlays: ["x"] } };

test.each([
  [{ "a.yaml": "a: [" }, {}, "a.yaml: line 1 is not valid YAML"],
  [{ "a.yaml": "- a" }, {}, "a.yaml holds something that is not a Kubernetes object"],
  [{ "a.yaml": manifest("a", "", "Namespace") }, { namespace: "web" }, "refuses a cluster-scoped object"],
  [{ "overlays/x/a_patch.yaml": "{}" }, overlaid, "patches a file that the bundle lacks: a.yaml"],
  [{ "a.yaml": manifest("a"), "overlays/x/a_patch.yaml": "- {op: remove, path: /spec}" }, overlaid, "does not fit"],
])("what the agent refuses is a failure: %j", async (files, options, words) => {
  expect(await failureOf(files, { options })).toContain(words);
});
