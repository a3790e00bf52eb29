import Ajv from "ajv/dist/2020";
import { expect, test } from "vitest";
import { openApiOf } from "./open-api";
import { routesOf } from "./routes";

const described = openApiOf(routesOf({ hasSignIn: false }), []);
const { components } = described;

test("each reference of the description leads to a component", () => {
  const refs = new Set(JSON.stringify(described).match(/(?<="\$ref":")[^"]*/g));
  expect(refs.size).toBeGreaterThan(50);
  for (const ref of refs) expect(described, ref).toHaveProperty(ref.split("/").slice(1));
});

test("an answer may gain fields, and may not lack one", () => {
  const isValid = new Ajv({ strict: false }).compile({ $ref: "#/components/schemas/ObjectRef", components });
  const ref = { apiVersion: "v1", kind: "Namespace", namespace: "", name: "shop" };
  expect([isValid({ ...ref, later: 1 }), isValid({ ...ref, name: undefined })]).toEqual([true, false]);
});
