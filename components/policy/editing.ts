/** What the editor has open, and how that follows the stored policies. All pure. */

export interface Editable {
  /** A GatePolicy's workspace, or a GuardPolicy's name. */
  id: string;
  text: string;
  /** Absent until it is stored. */
  revision?: string;
  readOnly?: string;
}

export interface Editing {
  /** While there are edits, a live update must not move this, or a save would go over someone else's change. */
  opened: Editable;
  text: string;
  /** Counts the times that the text was replaced from outside. */
  loads: number;
  /** What the last save replaced, for as long as the list of policies still has that. */
  replaced?: Pick<Editable, "revision">;
}

export const hasEdits = ({ opened, text }: Editing) => text !== opened.text;

export const opening = (policy: Editable, before?: Editing): Editing => ({
  opened: policy,
  text: policy.text,
  loads: (before?.loads ?? 0) + 1,
});

const listedAs = ({ opened }: Editing, policies: Editable[]) => policies.find(({ id }) => id === opened.id);

/** With no edits to lose, it shows what is stored now. Returns the same object when nothing changes. */
export function following(editing: Editing, policies: Editable[], chosen: Editable): Editing {
  const { opened, replaced } = editing;
  if (replaced && listedAs(editing, policies)?.revision === replaced.revision) return editing;
  const isShown = chosen.id === opened.id && chosen.revision === opened.revision;
  if (!isShown && !hasEdits(editing)) return opening(chosen, editing);
  return replaced ? { ...editing, replaced: undefined } : editing;
}

/** `saved.text` is what was sent, so that what was typed since counts as an edit. */
export const afterSave = (editing: Editing, saved: Editable): Editing => ({
  ...editing,
  opened: saved,
  replaced: saved.revision === editing.opened.revision ? undefined : { revision: editing.opened.revision },
});

/** Only this lets a save create a policy that was deleted. */
export const asNewPolicy = (editing: Editing): Editing => ({
  ...editing,
  opened: { id: editing.opened.id, text: "" },
});

/** What has happened to the stored policy since it was opened. */
export function changeSince(editing: Editing, policies: Editable[]): "changed" | "deleted" | undefined {
  const revision = listedAs(editing, policies)?.revision;
  if (editing.replaced || revision === editing.opened.revision) return undefined;
  return revision ? "changed" : "deleted";
}

/** The open policy also leaves the list when its cluster cannot be read, and nothing can be saved then. */
export function whyReadOnly(editing: Editing, policies: Editable[]) {
  const isAllReadOnly = policies.every(({ readOnly }) => readOnly);
  return (isAllReadOnly ? policies[0] : listedAs(editing, policies))?.readOnly;
}
