import { nanosOf, roundedNanosOf } from "./quantity";
import { serverDefaultAt } from "./server-defaults";
import { controllerAt, equivalent, type Finding, lastWriterAt, type Spot, strangerAt } from "./spot";
import { canonicalBase64, isZero, millisecondsOf, textOf } from "./values";

const STILL_THE_APPLIERS =
  "The program that applied the manifest still owns it, so an admission webhook may have rewritten it, or another manifest was applied.";
export const FILLED_BY_CONTROLLER: Finding = {
  verdict: "controller",
  reason: "The manifest leaves it empty, and a controller filled it in.",
};
export const SAME_BYTES = equivalent("The bytes are the same.");
const SAME_QUANTITY = equivalent("It is the same quantity, written another way.");
/** How Go prints a duration. */
const PRINTED_DURATION = /^(\d+h)?(\d+m)?[\d.]+m?s$/;

/** Drift in a value that both sides have. */
export function changed(spot: Spot, what = "The live value is not the declared one."): Finding {
  const by = lastWriterAt(spot);
  return { verdict: "drift", reason: by?.role === "applier" ? `${what} ${STILL_THE_APPLIERS}` : what, by };
}

function compareQuantities(spot: Spot): Finding | undefined {
  const [desired, live] = [nanosOf(spot.desired ?? 0), nanosOf(spot.live)];
  if (desired === undefined || live === undefined) {
    return { verdict: "unknown", reason: "One side cannot be read as a quantity, so the two cannot be compared." };
  }
  if (desired === live) return SAME_QUANTITY;
  const isRounded = !spot.context.isCustom && spot.parent?.schema?.type === "map";
  if (isRounded && roundedNanosOf(spot.desired) === live) {
    return equivalent("The API server rounds this quantity up to a thousandth.");
  }
}

/** A custom resource is stored as given, until its operator or a webhook writes it back from Go types. */
function rewritten(spot: Spot): Finding | undefined {
  const { desired, live, parent, schema } = spot;
  if (!spot.context.isCustom || parent?.parent?.schema?.name) return undefined;
  const isResource = parent?.key === "requests" || parent?.key === "limits";
  const mayBeQuantity = isResource || (controllerAt(spot) && schema?.type !== "string" && typeof live === "string");
  if (mayBeQuantity && nanosOf(live) !== undefined && nanosOf(live) === nanosOf(desired)) return SAME_QUANTITY;
  const duration = PRINTED_DURATION.test(textOf(live)) ? millisecondsOf(live) : undefined;
  if (duration !== undefined && duration === millisecondsOf(desired) && !strangerAt(spot)) {
    return equivalent("It is the same duration, written another way.");
  }
}

const secondOf = (time: unknown) => Math.floor(Date.parse(textOf(time)) / 1000);

function respelled(spot: Spot): Finding | undefined {
  const { desired, live } = spot;
  switch (spot.schema?.type) {
    case "quantity":
      return compareQuantities(spot);
    case "bytes":
      return canonicalBase64(desired) === canonicalBase64(live) ? SAME_BYTES : undefined;
    case "time":
      return secondOf(desired) === secondOf(live) ? equivalent("It is the same time, written another way.") : undefined;
    default:
      return rewritten(spot);
  }
}

/** For a zero value that the API server takes for "not set", when the live side has something else. */
export function filledIn(spot: Spot): Finding | undefined {
  const { desired, schema, context } = spot;
  const isUnset = spot.parent?.schema?.name && (schema?.zero !== "stored" || schema.default === desired);
  const byDefault = isUnset && isZero(desired) && serverDefaultAt(spot);
  if (byDefault) return byDefault;
  const by = controllerAt(spot);
  if (by && desired === "" && (isUnset || context.isCustom) && !strangerAt(spot))
    return { ...FILLED_BY_CONTROLLER, by };
}

/** For two values that differ, and are not both objects or both lists. */
export const judgeChange = (spot: Spot) => filledIn(spot) ?? respelled(spot) ?? changed(spot);
