import { unique } from "@/lib/base/collections";
import { isRecord } from "@/lib/kube/documents";
import { childOf } from "@/lib/kube/pointer";
import type { Located } from "../types";
import { judgeAbsence } from "./absent";
import { changed, FILLED_BY_CONTROLLER, SAME_BYTES } from "./changed";
import {
  type ComparedField,
  equivalent,
  type FieldFinding,
  fieldOf,
  lastWriterAt,
  located,
  ownerAmong,
} from "./compared-field";
import { judgeLiveOnly } from "./live-only";
import { canonicalBase64, isUnset, textOf } from "./values";

export const SECRET_MAPS = ["data", "stringData"];

const keysOf = (map: unknown) => (isRecord(map) ? Object.keys(map) : []);
const bytesIn = (map: ComparedField, value: unknown) =>
  map.key === "data" ? canonicalBase64(value) : Buffer.from(textOf(value)).toString("base64");

/** A manifest leaves a value empty so that a program can fill it. A person who does so has made an edit. */
function filledByProgram(compared: ComparedField): FieldFinding | undefined {
  const by = lastWriterAt(compared);
  if (!by || by.role === "applier" || ownerAmong(compared, "hand")) return undefined;
  return { ...FILLED_BY_CONTROLLER, by };
}

function judgeValue(compared: ComparedField, desired: string, live: string): FieldFinding {
  if (desired === live) return SAME_BYTES;
  if (desired) return changed(compared);
  if (compared.context.managers.length) return filledByProgram(compared) ?? changed(compared);
  const reason =
    "The manifest leaves it empty. Without managedFields, it is not known whether a controller or a person filled it in.";
  return { verdict: "unknown", reason };
}

function compareKey(key: string, [data, text]: [ComparedField, ComparedField], declaresAny: boolean): Located[] {
  const from = childOf(text.desired, key) === undefined ? data : text;
  const to = childOf(text.live, key) === undefined ? data : text;
  const { desired, desiredPath } = fieldOf(from, key);
  const compared = { ...fieldOf(to, key), desired, desiredPath };
  // Server-side apply books the key under `stringData`, which is never stored.
  if (!compared.claims.length) compared.claims = fieldOf(text, key).claims;
  if (desired === undefined) {
    const filled = !declaresAny && filledByProgram(compared);
    return filled ? [located(compared, filled)] : judgeLiveOnly(compared);
  }
  if (compared.live === undefined) return [located(compared, judgeAbsence(compared))];
  if (from === to && desired === compared.live) return [];
  return [located(compared, judgeValue(compared, bytesIn(from, desired), bytesIn(to, compared.live)))];
}

/** Compares by key and bytes, since the API server folds `stringData` into `data`, over what is there. */
export function compareSecretData(root: ComparedField, walk: (compared: ComparedField) => Located[]): Located[] {
  const [data, text] = [fieldOf(root, "data"), fieldOf(root, "stringData")];
  const sides = [data.desired, text.desired, data.live, text.live];
  if (sides.some((side) => !isUnset(side) && !isRecord(side))) return [data, text].flatMap(walk);
  const declaresAny = [data, text].some((map) => keysOf(map.desired).length);
  const overridden = keysOf(text.desired)
    .map((key) => ({ ...fieldOf(data, key), live: undefined }))
    .filter(({ desired }) => desired !== undefined && text.live === undefined);
  return [
    ...unique(sides.flatMap(keysOf)).flatMap((key) => compareKey(key, [data, text], declaresAny)),
    ...overridden.map((compared) => located(compared, equivalent("The same key in stringData overrides it."))),
  ];
}
