import { expect, test } from "vitest";
import { crd } from "@/lib/analysis/pending/world.fixture";
import { KubeError } from "@/lib/kube/errors";
import { typesOf } from "./objects";
import { refusalOf } from "./restore-round";

test("a saved CRD names the type of its objects, and cannot pass for one of Kubernetes' own", () => {
  const served = (plural, group, kind) => {
    const definition = crd(plural, group, kind);
    return { ...definition, spec: { ...definition.spec, versions: [{ name: "v1", served: true, storage: true }] } };
  };
  const rbac = "rbac.authorization.k8s.io";
  const typeOf = typesOf([served("notes", "example.com", "Note"), served("clusterroles", rbac, "ClusterRole")]);
  expect(typeOf({ apiVersion: "example.com/v1", kind: "Note" })).toMatchObject({ apiVersion: "example.com/v1" });
  expect(() => typeOf({ apiVersion: `${rbac}/v1`, kind: "ClusterRole" })).toThrow("cannot hold a ClusterRole");
});

test.each([
  ["Secret", false],
  ["PersistentVolumeClaim", true],
])("whether the refusal of a %s is quoted", (kind, isQuoted) =>
  expect(
    refusalOf({ apiVersion: "v1", kind, metadata: { name: "a" } }, new KubeError(422, "hunter2 is weak")).includes(
      "hunter2",
    ),
  ).toBe(isQuoted),
);
