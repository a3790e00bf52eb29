import { worstOf } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import { DIFFERENCE_VERDICTS, type Located } from "../types";
import { isTelling } from "../without-noise";
import { NULL_IS_UNSET } from "./absent";
import { bookkeepingAt, isLabelOrAnnotation } from "./bookkeeping";
import { managedAt } from "./managed";
import { itemSpotsOf } from "./pairing";
import { serverDefaultAt } from "./server-defaults";
import {
  controllerAt,
  equivalent,
  type Finding,
  fieldOf,
  lastWriterAt,
  located,
  ownerAmong,
  type Spot,
  strangerAt,
  wasApplied,
} from "./spot";
import { isZero, itemsOf } from "./values";

const FREE_FORM = ["labels", "annotations", "data"];
const PROBABLY_DEFAULT = equivalent(
  "The manifest leaves it unset and no edit is recorded, so it is taken for a default.",
);

/** Whether the API server could have made this up, for all that the schema says. */
function mayBeUnlistedDefault({ context, key, live, parent, schema }: Spot) {
  if (typeof key === "number" || parent?.schema?.type === "map" || itemsOf(live).some(isRecord)) return false;
  if (!schema?.type) return !FREE_FORM.includes(String(parent?.key));
  if (context.copy === "other-version") return !isRecord(live) || isZero(live);
  const isUnprobed = Boolean(parent?.schema?.name) && !schema.zero;
  // A default can change between versions, and an object keeps the one that it was made with.
  return schema.default === undefined ? isUnprobed && !isRecord(live) : context.managers.length > 0;
}

function addition(spot: Spot): Finding {
  const by = lastWriterAt(spot);
  if (spot.key === "valueFrom" && childOf(spot.parent?.desired, "value") !== undefined)
    return { verdict: "drift", reason: "It takes the place of the declared value.", by };
  return spot.inAtomic
    ? { verdict: "drift", reason: "It was added inside a value that the manifest declares as a whole.", by }
    : { verdict: "added", reason: "The manifest does not declare it.", by };
}

function leftover(spot: Spot): Finding {
  const reason = "It was applied once and is still there, but the manifest no longer declares it.";
  return { verdict: isLabelOrAnnotation(spot) ? "added" : "drift", reason, by: ownerAmong(spot, "applier") };
}

function byOwner(spot: Spot): Finding {
  const { context, desired } = spot;
  if (desired === undefined && wasApplied(spot)) return leftover(spot);
  if (strangerAt(spot)) return addition(spot);
  const by = controllerAt(spot);
  if (by) {
    const who = by.role === "operator" ? "The resource's operator" : "A controller";
    return { verdict: "controller", reason: `${who} added it.`, by };
  }
  // An atomic value of a custom resource stays the applier's when a defaulting webhook adds to it.
  const isDefaultedInside =
    context.isCustom && spot.claims.length > 0 && spot.claims.every(({ inherited }) => inherited);
  if (context.managers.length && (!spot.claims.length || isDefaultedInside)) {
    return {
      verdict: "controller",
      reason: "No program claims it, so the API server or an admission webhook added it.",
    };
  }
  return mayBeUnlistedDefault(spot) ? PROBABLY_DEFAULT : addition(spot);
}

/** The parts of a value that is there whether or not anyone wrote it, and so says nothing by itself. */
function partsOf(spot: Spot): Spot[] {
  const { live, schema } = spot;
  if (typeof spot.key === "number") return [];
  if (Array.isArray(live)) {
    const itemAt = itemSpotsOf(spot);
    const hasParts = schema && schema.default === undefined && (schema.keys || live.some(isRecord));
    return hasParts ? live.map((_, index) => itemAt(undefined, index)) : [];
  }
  const isMereHolder = schema?.type !== "struct" || schema.default !== undefined;
  return isRecord(live) && isMereHolder ? Object.keys(live).map((key) => fieldOf(spot, key)) : [];
}

/** Reports the topmost live-only value, or its parts where some are telling and others are not, or differ in author. */
export function judgeLiveOnly(spot: Spot): Located[] {
  if (spot.live === null) return [located(spot, NULL_IS_UNSET)];
  const known = managedAt(spot) ?? bookkeepingAt(spot) ?? serverDefaultAt(spot);
  if (known) return [located(spot, known)];
  const parts = partsOf(spot);
  const found = parts.flatMap(judgeLiveOnly);
  const verdict = worstOf(
    DIFFERENCE_VERDICTS,
    found.map((it) => it.verdict),
  );
  const worst = found.find((it) => it.verdict === verdict);
  if (!worst) return [located(spot, byOwner(spot))];
  const isMixed =
    isTelling(worst) && found.some((it) => it.verdict !== verdict || it.by?.manager !== worst.by?.manager);
  return isMixed ? found : [{ ...located(spot, { verdict, reason: worst.reason }), ...(worst.by && { by: worst.by }) }];
}
