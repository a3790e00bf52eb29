import { type SubmitEvent, useState } from "react";
import {
  afterSave,
  asNewPolicy,
  changeSince,
  type Editable,
  following,
  hasEdits,
  opening,
  whyReadOnly,
} from "./editing";
import type { PolicyKind } from "./policy-kind";
import { isWrongPolicy } from "./preview";
import { usePreview, useWrite } from "./queries";
import { useSettled } from "./use-settled";

export interface EditorSetup<Preview> {
  kind: PolicyKind<Preview>;
  policies: Editable[];
  chosen: Editable;
  onSaved: (id: string) => void;
}

export function useEditor<Preview>({ kind, policies, chosen, onSaved }: EditorSetup<Preview>) {
  const [last, setEditing] = useState(() => opening(chosen));
  const editing = following(last, policies, chosen);
  if (editing !== last) setEditing(editing);
  const { opened, text, loads } = editing;
  const [reason, setReason] = useState("");
  const [saved, setSaved] = useState<string>();

  const isEdited = hasEdits(editing);
  const settled = useSettled(text, loads);
  const address = kind.addressOf(opened);
  const revisions = policies.map(({ revision }) => revision).join();
  const preview = usePreview<Preview>(kind.url, { ...address, text: settled }, revisions);
  const isChecked = settled === text && !preview.isPlaceholderData && Boolean(preview.data);
  const save = useWrite<{ name?: string; revision?: string }>(kind.url);

  const reload = () => {
    setEditing((before) => opening(chosen, before));
    setReason("");
    save.reset();
  };

  const readOnly = whyReadOnly(editing, policies);
  const change = readOnly || save.isPending ? undefined : changeSince(editing, policies);
  const isSaved = saved !== undefined && saved === opened.revision;
  const obstacle = [
    readOnly,
    save.isPending && "Saving…",
    !isEdited && (isSaved ? "Saved." : "Nothing has been changed."),
    change && `It has been ${change}.`,
    isWrongPolicy(preview.error) && "Mend the policy first.",
    !isChecked && !preview.error && "Checking…",
    reason.trim() === "" && "Give a reason.",
  ].find(Boolean);

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (obstacle) return;
    save.send({ ...address, text, revision: opened.revision, reason }, ({ name: id = opened.id, revision }) => {
      setEditing((before) => afterSave(before, { id, text, revision }));
      setSaved(revision);
      setReason("");
      onSaved(id);
    });
  };

  return {
    ...editing,
    isEdited,
    isStored: isChecked && !isEdited,
    canDelete: !(readOnly || change || save.isPending),
    change,
    obstacle,
    preview,
    failure: isEdited ? save.error : null,
    reason,
    setReason,
    setText: (typed: string) => setEditing((before) => ({ ...before, text: typed })),
    keepAsNew: () => setEditing(asNewPolicy),
    reload,
    submit,
  };
}
