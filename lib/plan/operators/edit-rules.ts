import { bytesOf } from "@/lib/kube/quantity";
import { changesBetween, EMPTY, type FieldChange, type Fields, hasBelow, itemsOf } from "./fields";
import type { EditRule, Harm, OperatorSelector, ResourceEdit } from "./types";

/** The kinds of harmful edit that many operators share. */

type Consequence = Omit<Harm, "field">;

export const changesAt = ({ before, after }: ResourceEdit, pattern: RegExp) =>
  changesBetween(before.fields, after.fields).filter(({ field }) => pattern.test(field));

const parentOf = (field: string) => field.slice(0, Math.max(0, field.lastIndexOf(".")));

/** The first change to a field that matches, and for which `counts` holds. */
export const changed =
  (pattern: RegExp, consequence: Consequence, counts = (_: FieldChange, __: ResourceEdit) => true): EditRule =>
  (edit) =>
    changesAt(edit, pattern)
      .filter((change) => counts(change, edit))
      .slice(0, 1)
      .map(({ field }) => ({ ...consequence, field, text: `changes ${field}. ${consequence.text}` }));

export const isReplaced = ({ from, to }: FieldChange) => from !== undefined && to !== undefined;
export const wasSet = ({ from }: FieldChange) => from !== undefined;

const STOPS = {
  risk: "outage",
  text: "The operator then stops what this resource runs.",
  fix: "Take the change back, or approve it if the stop is meant.",
} as const;

export const stoppedBy = (pattern: RegExp, value: string | boolean, link?: string) =>
  changed(pattern, { ...STOPS, link }, ({ to }) => to === value);

/** A count that was left to its default is above zero, but one in a new item of a list stops nothing. */
export const scaledToZero = (pattern: RegExp) =>
  changed(
    pattern,
    { ...STOPS, text: "With a count of zero, all of those replicas stop." },
    ({ field, to }, { before }) => {
      const parent = parentOf(field);
      return to === 0 && (parent === "spec" || hasBelow(before.fields, parent));
    },
  );

/** An item that is renamed is, to its operator, one that is removed and another that is added. */
export const itemRemoved =
  (list: string, consequence: Consequence, deletes?: (name: string) => OperatorSelector): EditRule =>
  ({ before, after }) => {
    const remaining = itemsOf(after.fields, list);
    return [...itemsOf(before.fields, list)]
      .filter((name) => !remaining.has(name))
      .map((name) => ({
        ...consequence,
        field: `${list}[${name}]`,
        text: `drops or renames ${list}[${name}]. ${consequence.text}`,
        deletes: deletes?.(name),
      }));
  };

const SIZE = /(storage|volume|persisten|pvc).*\.size$|(?<!limits)\.storage$|(storage|disk|volume)Size$/i;
const CLASS = /\.storageClass(Name)?$|storage.*\.class$/i;
const SCRATCH = /emptyDir|\.ephemeral\./;

export const declaresStorage = (fields: Fields) =>
  [...fields].some(
    ([field, value]) =>
      field.startsWith("spec.") &&
      value !== EMPTY &&
      !SCRATCH.test(field) &&
      (SIZE.test(field) || CLASS.test(field) || /volumeClaim|claimName$|allocatedStorage/i.test(field)),
  );

const MOVE = "Keep the old value. To move the data, make a new object beside this one and restore into it.";

function sizeHarm({ field, from, to }: FieldChange): Harm[] {
  const [old, wanted] = [from, to].map((size) => bytesOf(String(size)));
  if (old === undefined) return [];
  if (to === undefined) {
    const text = `no longer has ${field}, so what it runs may start without the volume that has its data.`;
    return [{ risk: "outage", field, text, fix: "Put the storage back as it was." }];
  }
  const text = `lowers ${field} from ${from} to ${to}. A volume cannot shrink, so the change fails or is never carried out.`;
  return wanted !== undefined && wanted < old ? [{ risk: "unknown", field, text, fix: MOVE }] : [];
}

/** Storage that is dropped, shrunk or given another class. Operators name these fields much alike. */
export const storageChanged: EditRule = (edit) => {
  const isOnBothSides = ({ field }: FieldChange) =>
    [edit.before, edit.after].every(({ fields }) => hasBelow(fields, parentOf(field)));
  const lasting = (pattern: RegExp) =>
    changesAt(edit, pattern).filter(({ field }) => field.startsWith("spec.") && !SCRATCH.test(field));
  const reclassed = lasting(CLASS)
    .filter(isOnBothSides)
    .map(({ field }): Harm => {
      const text = `changes ${field}. A claim cannot change its class, so the data does not move with it.`;
      return { risk: "unknown", field, text, fix: MOVE };
    });
  return [...lasting(SIZE).flatMap(sizeHarm), ...reclassed];
};

/** For an object that has a StatefulSet's `whenScaled` policy at `policy`. The new policy is in force when it scales. */
export const scaledDownDeletingClaims =
  (policy: string): EditRule =>
  ({ before, after }) => {
    const [from, to] = [before, after].map(({ fields }) => Number(fields.get("spec.replicas") ?? 1)) as [
      number,
      number,
    ];
    if (after.fields.get(policy) !== "Delete" || !(to < from)) return [];
    return [
      {
        risk: "outage",
        field: "spec.replicas",
        text: `goes from ${from} replicas to ${to} with ${policy} set to Delete, which deletes the claims of the others.`,
        fix: `Set ${policy} to Retain, or approve it if that data is not needed.`,
        deletes: ({ kind, metadata }) =>
          kind === "PersistentVolumeClaim" && Number(metadata.name.split("-").at(-1)) >= to,
      },
    ];
  };
