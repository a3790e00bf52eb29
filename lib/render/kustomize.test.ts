import { expect, test } from "vitest";
import { failureOf } from "./render.fixture";

const NAMELESS = "apiVersion: v1\nkind: Secret\nstringData:\n  word: hunter2\n";

test.each([
  [{ patches: [{ patch: NAMELESS }] }, "PatchTransformer"],
  [{ secretGenerator: [{ name: "a", literals: ["word=hunter2", "broken"] }] }, "literal sources"],
  [{ resources: ["secret.yaml"] }, "missing metadata.name"],
  [{ resource: [] }, 'unknown field "resource"'],
])("an error of kustomize names the fault and quotes no Secret: %#", async (settings, fault) => {
  const failure = await failureOf({ "kustomization.yaml": JSON.stringify(settings), "secret.yaml": NAMELESS });
  expect(failure).toContain(fault);
  expect(failure).not.toContain("hunter2");
});
