import { groupOf, type KubeObject, type Labels } from "@/lib/kube/object";
import type { Fields } from "./fields";
import type { Condition, OperatedResource, OperatorSelector } from "./types";

/** The words in which the table's rows are written. */

export const kinds =
  (group: string, ...names: string[]) =>
  ({ object }: OperatedResource) =>
    names.includes(object.kind) && groupOf(object.apiVersion) === group;

export const hasLabels = (candidate: KubeObject, labels: Partial<Labels>) =>
  Object.entries(labels).every(([key, value]) => value !== undefined && candidate.metadata.labels?.[key] === value);

/** What has the object's name as the value of `key`, and the `fixed` labels too. */
export const labelled =
  (key: string, fixed: Labels = {}) =>
  ({ object }: OperatedResource): OperatorSelector =>
  (candidate) =>
    hasLabels(candidate, { ...fixed, [key]: object.metadata.name });

export const always = () => true;

/** A field that is absent from a body has its default. One of a body that was not read is unknown. */
export const byFields =
  (test: (fields: Fields) => boolean): Condition =>
  ({ fields }) =>
    fields && test(fields);

export const when = (field: string, value: string | boolean) => byFields((fields) => fields.get(field) === value);
export const unless = (field: string, value: string | boolean) => byFields((fields) => fields.get(field) !== value);

export const hasFinalizer =
  (pattern: RegExp) =>
  ({ object }: OperatedResource) =>
    Boolean(object.metadata.finalizers?.some((name) => pattern.test(name)));
