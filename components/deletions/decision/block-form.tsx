import { type SubmitEvent, useState } from "react";
import { REVIEW, useSubject } from "@/components/ui/status/subject";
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
  const subject = useSubject();
  const isWithdrawal = subject === REVIEW;
  const [reason, setReason] = useState(
    isWithdrawal ? "The approval no longer stands" : `This ${subject.noun} is not intended`,
  );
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
        <TextField
          label={`Reason for ${isWithdrawal ? "withdrawing" : "blocking"}`}
          required
          pattern=".*\S.*"
          value={reason}
          onChange={setReason}
        />
      )}
      <ActionButton
        type="submit"
        variant={items.length > 0 && !isWithdrawal ? "primary" : "secondary"}
        action="block"
        coverage={coverage}
        disabled={sending.isSending}
      />
      <Refusal sending={sending} />
    </form>
  );
}
