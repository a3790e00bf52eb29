import { nanosOf, roundedNanosOf } from "@/lib/kube/quantity";
import {
  type ComparedField,
  controllerAt,
  equivalent,
  type FieldFinding,
  lastWriterAt,
  outsideManagerAt,
} from "./compared-field";
import { serverDefaultAt } from "./server-defaults";
import { canonicalBase64, isZero, millisecondsOf, textOf } from "./values";

const STILL_THE_APPLIERS =
  "The program that applied the manifest still owns it, so an admission webhook may have rewritten it, or another manifest was applied.";
export const FILLED_BY_CONTROLLER: FieldFinding = {
  verdict: "controller",
  reason: "The manifest leaves it empty, and a controller filled it in.",
};
export const SAME_BYTES = equivalent("The bytes are the same.");
const SAME_QUANTITY = equivalent("It is the same quantity, written another way.");
/** How Go prints a duration. */
const PRINTED_DURATION = /^(\d+h)?(\d+m)?[\d.]+m?s$/;

/** Drift in a value that both sides have. */
export function changed(compared: ComparedField, what = "The live value is not the declared one."): FieldFinding {
  const by = lastWriterAt(compared);
  return { verdict: "drift", reason: by?.role === "applier" ? `${what} ${STILL_THE_APPLIERS}` : what, by };
}

function compareQuantities(compared: ComparedField): FieldFinding | undefined {
  const [desired, live] = [nanosOf(compared.desired ?? 0), nanosOf(compared.live)];
  if (desired === undefined || live === undefined) {
    return { verdict: "unknown", reason: "One side cannot be read as a quantity, so the two cannot be compared." };
  }
  if (desired === live) return SAME_QUANTITY;
  const isRounded = !compared.context.isCustom && compared.parent?.schema?.type === "map";
  if (isRounded && roundedNanosOf(compared.desired) === live) {
    return equivalent("The API server rounds this quantity up to a thousandth.");
  }
}

/** A custom resource is stored as given, until its operator or a webhook writes it back from Go types. */
function rewritten(compared: ComparedField): FieldFinding | undefined {
  const { desired, live, parent, schema } = compared;
  if (!compared.context.isCustom || parent?.parent?.schema?.name) return undefined;
  const isResource = parent?.key === "requests" || parent?.key === "limits";
  const mayBeQuantity = isResource || (controllerAt(compared) && schema?.type !== "string" && typeof live === "string");
  if (mayBeQuantity && nanosOf(live) !== undefined && nanosOf(live) === nanosOf(desired)) return SAME_QUANTITY;
  const duration = PRINTED_DURATION.test(textOf(live)) ? millisecondsOf(live) : undefined;
  if (duration !== undefined && duration === millisecondsOf(desired) && !outsideManagerAt(compared)) {
    return equivalent("It is the same duration, written another way.");
  }
}

const secondOf = (time: unknown) => Math.floor(Date.parse(textOf(time)) / 1000);

function respelled(compared: ComparedField): FieldFinding | undefined {
  const { desired, live } = compared;
  switch (compared.schema?.type) {
    case "quantity":
      return compareQuantities(compared);
    case "bytes":
      return canonicalBase64(desired) === canonicalBase64(live) ? SAME_BYTES : undefined;
    case "time":
      return secondOf(desired) === secondOf(live) ? equivalent("It is the same time, written another way.") : undefined;
    default:
      return rewritten(compared);
  }
}

/** For a zero value that the API server takes for "not set", when the live side has something else. */
export function filledIn(compared: ComparedField): FieldFinding | undefined {
  const { desired, schema, context } = compared;
  const isUnset = compared.parent?.schema?.name && (schema?.zero !== "stored" || schema.default === desired);
  const byDefault = isUnset && isZero(desired) && serverDefaultAt(compared);
  if (byDefault) return byDefault;
  const by = controllerAt(compared);
  if (by && desired === "" && (isUnset || context.isCustom) && !outsideManagerAt(compared))
    return { ...FILLED_BY_CONTROLLER, by };
}

/** For two values that differ, and are not both objects or both lists. */
export const judgeChange = (compared: ComparedField) => filledIn(compared) ?? respelled(compared) ?? changed(compared);
