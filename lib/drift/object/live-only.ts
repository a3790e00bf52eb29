import { worstOf } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { DIFFERENCE_VERDICTS } from "../constants";
import type { Located } from "../types";
import { isTelling } from "../without-noise";
import { NULL_IS_UNSET } from "./absent";
import { bookkeepingAt, isLabelOrAnnotation } from "./bookkeeping";
import {
  type ComparedField,
  controllerAt,
  equivalent,
  type FieldFinding,
  fieldOf,
  lastWriterAt,
  located,
  outsideManagerAt,
  ownerAmong,
  wasApplied,
} from "./compared-field";
import { managedAt } from "./managed";
import { itemFieldsOf } from "./pairing";
import { serverDefaultAt } from "./server-defaults";
import { isZero, itemsOf } from "./values";

const FREE_FORM = ["labels", "annotations", "data"];
const PROBABLY_DEFAULT = equivalent(
  "The manifest leaves it unset and no edit is recorded, so it is taken for a default.",
);

/** Whether the API server could have made this up, for all that the schema says. */
function mayBeUnlistedDefault({ context, key, live, parent, schema }: ComparedField) {
  if (typeof key === "number" || parent?.schema?.type === "map" || itemsOf(live).some(isRecord)) return false;
  if (!schema?.type) return !FREE_FORM.includes(String(parent?.key));
  if (context.copy === "other-version") return !isRecord(live) || isZero(live);
  const isUnprobed = Boolean(parent?.schema?.name) && !schema.zero;
  // A default can change between versions, and an object keeps the one that it was made with.
  return schema.default === undefined ? isUnprobed && !isRecord(live) : context.managers.length > 0;
}

function addition(compared: ComparedField): FieldFinding {
  const by = lastWriterAt(compared);
  if (compared.key === "valueFrom" && childOf(compared.parent?.desired, "value") !== undefined)
    return { verdict: "drift", reason: "It takes the place of the declared value.", by };
  return compared.inAtomic
    ? { verdict: "drift", reason: "It was added inside a value that the manifest declares as a whole.", by }
    : { verdict: "added", reason: "The manifest does not declare it.", by };
}

function leftover(compared: ComparedField): FieldFinding {
  const reason = "It was applied once and is still there, but the manifest no longer declares it.";
  return { verdict: isLabelOrAnnotation(compared) ? "added" : "drift", reason, by: ownerAmong(compared, "applier") };
}

function byOwner(compared: ComparedField): FieldFinding {
  const { context, desired } = compared;
  if (desired === undefined && wasApplied(compared)) return leftover(compared);
  if (outsideManagerAt(compared)) return addition(compared);
  const by = controllerAt(compared);
  if (by) {
    const who = by.role === "operator" ? "The resource's operator" : "A controller";
    return { verdict: "controller", reason: `${who} added it.`, by };
  }
  // An atomic value of a custom resource stays the applier's when a defaulting webhook adds to it.
  const isDefaultedInside =
    context.isCustom && compared.claims.length > 0 && compared.claims.every(({ inherited }) => inherited);
  if (context.managers.length && (!compared.claims.length || isDefaultedInside)) {
    return {
      verdict: "controller",
      reason: "No program claims it, so the API server or an admission webhook added it.",
    };
  }
  return mayBeUnlistedDefault(compared) ? PROBABLY_DEFAULT : addition(compared);
}

/** The parts of a value that is there whether or not anyone wrote it, and so says nothing by itself. */
function partsOf(compared: ComparedField): ComparedField[] {
  const { live, schema } = compared;
  if (typeof compared.key === "number") return [];
  if (Array.isArray(live)) {
    const itemAt = itemFieldsOf(compared);
    const hasParts = schema && schema.default === undefined && (schema.keys || live.some(isRecord));
    return hasParts ? live.map((_, index) => itemAt(undefined, index)) : [];
  }
  const isMereHolder = schema?.type !== "struct" || schema.default !== undefined;
  return isRecord(live) && isMereHolder ? Object.keys(live).map((key) => fieldOf(compared, key)) : [];
}

/** Reports the topmost live-only value, or its parts where some are telling and others are not, or differ in author. */
export function judgeLiveOnly(compared: ComparedField): Located[] {
  if (compared.live === null) return [located(compared, NULL_IS_UNSET)];
  const known = managedAt(compared) ?? bookkeepingAt(compared) ?? serverDefaultAt(compared);
  if (known) return [located(compared, known)];
  const parts = partsOf(compared);
  const found = parts.flatMap(judgeLiveOnly);
  const verdict = worstOf(
    DIFFERENCE_VERDICTS,
    found.map((it) => it.verdict),
  );
  const worst = found.find((it) => it.verdict === verdict);
  if (!worst) return [located(compared, byOwner(compared))];
  const isMixed =
    isTelling(worst) && found.some((it) => it.verdict !== verdict || it.by?.manager !== worst.by?.manager);
  return isMixed
    ? found
    : [{ ...located(compared, { verdict, reason: worst.reason }), ...(worst.by && { by: worst.by }) }];
}
