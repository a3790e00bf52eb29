import { type SubmitEvent, useState } from "react";
import { useDecide } from "@/components/api/queries";
import { hasStatus } from "@/components/api/request";
import { useSubject } from "@/components/status/subject";
import { TextField } from "@/components/ui/text-field";
import type { DeletionItem } from "@/lib/dashboard/views";
import { ActionButton } from "./action-button";
import { coverageOf, revisionsOf } from "./coverage";
import { Conflict, Failure } from "./refusal";

interface Props {
  selected: DeletionItem[];
  onStart: () => void;
  onDone: (items: DeletionItem[]) => void;
}

export function BlockForm({ selected, onStart, onDone }: Props) {
  const { noun } = useSubject();
  const [reason, setReason] = useState(`This ${noun} is not intended`);
  const decide = useDecide();
  const coverage = coverageOf(selected, "block");
  const { items } = coverage;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (items.length === 0 || decide.isPending) return;
    onStart();
    decide.mutate(
      { verdict: "block", reason: reason.trim(), items: revisionsOf(items) },
      { onSuccess: () => onDone(items) },
    );
  };
  const Problem = hasStatus(decide.error, 409) ? Conflict : Failure;
  return (
    <form className="space-y-2" onSubmit={submit}>
      {items.length > 0 && (
        <TextField label="Reason for blocking" required pattern=".*\S.*" value={reason} onChange={setReason} />
      )}
      <ActionButton
        type="submit"
        variant={items.length > 0 ? "primary" : "secondary"}
        verdict="block"
        coverage={coverage}
        disabled={decide.isPending}
      />
      {decide.error && <Problem message={decide.error.message} />}
    </form>
  );
}
