import { type SubmitEvent, useState } from "react";
import { useSubject } from "@/components/ui/status/subject";
import { TextField } from "@/components/ui/text-field";
import type { DecisionRequest, DeletionItem } from "@/lib/server/views/fleet";
import { ActionButton } from "./action-button";
import { coverageOf, revisionsOf } from "./coverage";
import { Refusal } from "./refusal";
import { useDecision } from "./use-decision";

interface Props {
  selected: DeletionItem[];
  onStart: () => void;
  onDone: (decision: DecisionRequest) => void;
}

export function BlockForm({ selected, onStart, onDone }: Props) {
  const { noun } = useSubject();
  const [reason, setReason] = useState(`This ${noun} is not intended`);
  const sending = useDecision(onDone);
  const coverage = coverageOf(selected, "block");
  const { items } = coverage;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (items.length === 0) return;
    onStart();
    sending.send({ verdict: "block", reason: reason.trim(), items: revisionsOf(items) });
  };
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
        disabled={sending.isSending}
      />
      <Refusal sending={sending} />
    </form>
  );
}
