import type { Kind, KubeObject } from "@/lib/kube/object";
import type { Fields } from "./fields";

/** A custom resource, as far as it was read. */
export interface OperatedResource {
  object: KubeObject;
  /** Absent when only its metadata was read. */
  fields?: Fields;
}

export type OperatorSelector = (candidate: KubeObject) => boolean;

/** Undefined when the field that decides it was not read. */
export type Condition = (subject: OperatedResource) => boolean | undefined;

/** An edit that does harm, or may. `text` follows the object's name in a sentence, and quotes no free text. */
export interface Harm {
  risk: "outage" | "unknown";
  field: string;
  text: string;
  fix: string;
  /** Where another page than the row's tells of it. */
  link?: string;
  /** Picks, among what the operator made for the object, the workloads and claims that it now deletes. */
  deletes?: OperatorSelector;
}

export interface ResourceEdit {
  before: Required<OperatedResource>;
  after: Required<OperatedResource>;
}

export type EditRule = (edit: ResourceEdit) => Harm[];

/** One row of the table: what an operator does when an object of its kind is deleted or edited. */
export interface OperatorKind {
  operator: string;
  /** The makers' manual or source that says so. */
  link: string;
  is: (subject: OperatedResource) => boolean;
  /** The workloads, Services and claims that it makes in the object's namespace, with or without owner references. */
  makes?: (subject: OperatedResource) => OperatorSelector;
  /** Whether those claims go with the object. Without this, only an owner reference takes them. */
  deletesClaim?: (subject: OperatedResource, claim?: KubeObject) => boolean | undefined;
  /** Data outside Kubernetes that goes with the object, as "the topic and its messages". It stays if an object of `unlessWith` goes too. */
  destroys?: { what: string; when?: Condition; unlessWith?: Kind };
  /** Objects of any kind and namespace that it applied for the object, and deletes with it. */
  applies?: { selects: (subject: OperatedResource) => OperatorSelector; when?: Condition; spares?: OperatorSelector };
  /** Why the plan cannot tell all that a deletion does. */
  doubt?: string;
  /** Of two that find the same field, the first counts. */
  edits: EditRule[];
}
