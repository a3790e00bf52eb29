import { isRecord } from "@/lib/kube/documents";
import { below, childOf } from "@/lib/kube/pointer";
import type { Schema } from "../schema/types";
import type { DifferenceVerdict, Located } from "../types";
import { type Claim, claimsOnField } from "./claims";
import type { Manager, Role } from "./managers";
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
export interface Spot {
  context: Context;
  parent?: Spot;
  /** A field's name, or the index of an item. */
  key: string | number;
  desired: unknown;
  live: unknown;
  desiredPath: string;
  livePath: string;
  schema?: Schema;
  claims: Claim[];
  /** Inside a value that the manifest declares and that is written as a whole. */
  inAtomic: boolean;
}

export interface Finding {
  verdict: DifferenceVerdict;
  reason: string;
  by?: Manager;
}

export const equivalent = (reason: string): Finding => ({ verdict: "equivalent", reason });

export function fieldOf(spot: Spot, key: string): Spot {
  const { schema } = spot;
  // `managedFields` lists nothing below an item whose key is repeated.
  const isOwnedWhole = schema?.atomic || !schema?.type || typeof spot.key === "number";
  return {
    context: spot.context,
    parent: spot,
    key,
    desired: childOf(spot.desired, key),
    live: childOf(spot.live, key),
    desiredPath: below(spot.desiredPath, key),
    livePath: below(spot.livePath, key),
    schema: schemaBelow(schema, key),
    claims: claimsOnField(spot.claims, key, isOwnedWhole),
    inAtomic: spot.inAtomic || (Boolean(schema?.atomic) && isRecord(spot.desired)),
  };
}

const typeNameOf = (spot?: Spot) => spot?.schema?.name?.slice(spot.schema.name.lastIndexOf(".") + 1);

/** Such as `PodSpec.hostNetwork`, for a field of one of Kubernetes' own types. */
export const fieldNameOf = (spot?: Spot) => `${typeNameOf(spot?.parent) ?? ""}.${spot?.key}`;

/** The live value of another field of the same parent. */
export const liveSibling = (spot: Spot, key: string) => childOf(spot.parent?.live, key);

/** The manager in one of these roles that wrote last. */
export function ownerAmong({ claims }: Spot, ...roles: Role[]): Manager | undefined {
  const owners = claims.map(({ manager }) => manager).filter(({ role }) => roles.includes(role));
  return owners.sort((a, b) => (a.author.at ?? "").localeCompare(b.author.at ?? "")).at(-1);
}

export const strangerAt = (spot: Spot) => ownerAmong(spot, "hand", "unknown");
export const controllerAt = (spot: Spot) => ownerAmong(spot, "controller", "operator");
export const lastWriterAt = (spot: Spot) => strangerAt(spot) ?? controllerAt(spot) ?? ownerAmong(spot, "applier");

/** Whether the applier sent this very field by server-side apply. */
export const wasApplied = ({ claims }: Spot) =>
  claims.some(({ manager, inherited }) => manager.role === "applier" && manager.applies && !inherited);

export function located(spot: Spot, { verdict, reason, by }: Finding): Located {
  return {
    path: spot.desired === undefined ? spot.livePath : spot.desiredPath,
    verdict,
    reason,
    ...(by && { by: by.author }),
    desiredPath: spot.desiredPath,
    ...(spot.live !== undefined && { livePath: spot.livePath }),
  };
}
