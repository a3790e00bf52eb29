import { isRecord } from "@/lib/kube/documents";
import { below, childOf } from "@/lib/kube/pointer";
import type { Schema } from "../schema/types";
import type { DifferenceVerdict, Located } from "../types";
import { claimsOnField, type FieldOwnership } from "./claims";
import type { Manager, ManagerRole } from "./managers";
import { schemaBelow } from "./values";

/** What holds for the whole of one comparison. */
export interface Context {
  desired: unknown;
  live: unknown;
  kind: string;
  isCustom: boolean;
  copy: Schema["copy"];
  /** Empty for a file that was saved without `managedFields`. */
  managers: Manager[];
  autoscalers?: readonly unknown[];
}

/** One place in an object, with both sides' values there. */
export interface ComparedField {
  context: Context;
  parent?: ComparedField;
  /** A field's name, or the index of an item. */
  key: string | number;
  desired: unknown;
  live: unknown;
  desiredPath: string;
  livePath: string;
  schema?: Schema;
  claims: FieldOwnership[];
  /** Inside a value that the manifest declares and that is written as a whole. */
  inAtomic: boolean;
}

export interface FieldFinding {
  verdict: DifferenceVerdict;
  reason: string;
  by?: Manager;
}

export const equivalent = (reason: string): FieldFinding => ({ verdict: "equivalent", reason });

export function fieldOf(compared: ComparedField, key: string): ComparedField {
  const { schema } = compared;
  // `managedFields` lists nothing below an item whose key is repeated.
  const isOwnedWhole = schema?.atomic || !schema?.type || typeof compared.key === "number";
  return {
    context: compared.context,
    parent: compared,
    key,
    desired: childOf(compared.desired, key),
    live: childOf(compared.live, key),
    desiredPath: below(compared.desiredPath, key),
    livePath: below(compared.livePath, key),
    schema: schemaBelow(schema, key),
    claims: claimsOnField(compared.claims, key, isOwnedWhole),
    inAtomic: compared.inAtomic || (Boolean(schema?.atomic) && isRecord(compared.desired)),
  };
}

const typeNameOf = (compared?: ComparedField) =>
  compared?.schema?.name?.slice(compared.schema.name.lastIndexOf(".") + 1);

/** Such as `PodSpec.hostNetwork`, for a field of one of Kubernetes' own types. */
export const fieldNameOf = (compared?: ComparedField) => `${typeNameOf(compared?.parent) ?? ""}.${compared?.key}`;

/** The live value of another field of the same parent. */
export const liveSibling = (compared: ComparedField, key: string) => childOf(compared.parent?.live, key);

/** The manager in one of these roles that wrote last. */
export function ownerAmong({ claims }: ComparedField, ...roles: ManagerRole[]): Manager | undefined {
  const owners = claims.map(({ manager }) => manager).filter(({ role }) => roles.includes(role));
  return owners.sort((a, b) => (a.author.at ?? "").localeCompare(b.author.at ?? "")).at(-1);
}

export const outsideManagerAt = (compared: ComparedField) => ownerAmong(compared, "hand", "unknown");
export const controllerAt = (compared: ComparedField) => ownerAmong(compared, "controller", "operator");
export const lastWriterAt = (compared: ComparedField) =>
  outsideManagerAt(compared) ?? controllerAt(compared) ?? ownerAmong(compared, "applier");

/** Whether the applier sent this very field by server-side apply. */
export const wasApplied = ({ claims }: ComparedField) =>
  claims.some(({ manager, inherited }) => manager.role === "applier" && manager.applies && !inherited);

export function located(compared: ComparedField, { verdict, reason, by }: FieldFinding): Located {
  const { parent } = compared;
  return {
    path: compared.desired === undefined ? compared.livePath : compared.desiredPath,
    verdict,
    reason,
    ...(by && { by: by.author }),
    desiredPath: compared.desiredPath,
    ...(compared.live !== undefined && { livePath: compared.livePath }),
    ...(compared.live === undefined &&
      parent &&
      parent.livePath !== parent.desiredPath && { liveParent: parent.livePath }),
  };
}
