import { stringify } from "yaml";
import type { Hook } from "@/lib/helm/release";
import type { KubeObject } from "@/lib/kube/object";
import { childOf, valueAt } from "@/lib/kube/pointer";

const EVENT = /^((pre|post)-(install|delete|upgrade|rollback)|test)$/;

const annotation = (object: unknown, name: string) =>
  childOf(valueAt(object, "/metadata/annotations"), `helm.sh/${name}`);

const wordsOf = (value: unknown) =>
  value === undefined ? [] : `${value}`.split(",").map((word) => word.trim().toLowerCase());

const eventsOf = (object: KubeObject) =>
  wordsOf(annotation(object, "hook")).map((event) => (event === "test-success" ? "test" : event));

export const isHook = (object: unknown) => annotation(object, "hook") !== undefined;

/** Helm drops a hook that names an event which it does not know. */
export const isKnownHook = (object: KubeObject) => isHook(object) && eventsOf(object).every((it) => EVENT.test(it));

export const hookRecord = (object: KubeObject): Hook => ({
  name: object.metadata.name,
  kind: object.kind,
  manifest: stringify(object, { version: "1.1", aliasDuplicateObjects: false }),
  events: eventsOf(object),
  weight: Number(`${annotation(object, "hook-weight")}`.match(/^[+-]?\d+$/)?.[0] ?? 0),
  delete_policies: wordsOf(annotation(object, "hook-delete-policy")),
});
