import { type SubmitEvent, useId, useMemo, useRef, useState } from "react";
import { hasStatus } from "@/components/shell/api/request";
import { Button } from "@/components/ui/button";
import { Modal, ModalFooter } from "@/components/ui/modal";
import { useSubject } from "@/components/ui/status/subject";
import { TextField } from "@/components/ui/text-field";
import type { DecisionRequest, DeletionItem, Verdict } from "@/lib/server/views/fleet";
import { isApproval } from "./approvals";
import { Consequences } from "./consequences";
import { coverageOf, hasChanged, namesToConfirm, revisionsOf } from "./coverage";
import { EarlierDecisions } from "./earlier-decisions";
import { OverlapWarning } from "./overlap-warning";
import { RecoveryChoice, underChoice } from "./recovery-choice";
import { Refusal } from "./refusal";
import { RescueCommands } from "./rescue-commands";
import { Skipped } from "./skipped";
import { TermsAhead } from "./terms-ahead";
import { TypedNames } from "./typed-names";
import { useDecision } from "./use-decision";
import { Waits } from "./waits";
import { type Action, describe, lossWarning, verdictOf, wordsOf } from "./wording";

interface Props {
  action: Action;
  selected: DeletionItem[];
  onClose: () => void;
  onDone: (decision: DecisionRequest) => void;
}

const liftsWait = (verdict: Verdict) => verdict === "promote" || verdict === "break-freeze";

function Cautions({ verdict, items }: { verdict: Verdict; items: DeletionItem[] }) {
  if (verdict !== "approve") return <OverlapWarning items={items} effect={liftsWait(verdict) ? "going" : "spared"} />;
  return (
    <>
      <Waits items={items} />
      <TermsAhead items={items} />
      <OverlapWarning items={items} effect="going" />
    </>
  );
}

export function DecisionDialog({ action, selected, onClose, onDone }: Props) {
  const verdict = verdictOf(action);
  // The decision is about what the admin saw, so live updates must not change it underneath them.
  const [seen, setSeen] = useState(() => coverageOf(selected, verdict));
  const [reason, setReason] = useState("");
  const [typed, setTyped] = useState(new Map<string, string>());
  const [recovery, setRecovery] = useState<DecisionRequest["recovery"]>();
  const text = useRef<HTMLParagraphElement>(null);
  const hint = useId();
  const subject = useSubject();
  const sending = useDecision(onDone);

  const { items } = seen;
  const chosen = useMemo(() => underChoice(items, recovery), [items, recovery]);
  const approving = isApproval(verdict);
  const showsLoss = items.some(({ risk }) => approving || (liftsWait(verdict) && risk !== "routine"));
  const names = approving ? namesToConfirm(items) : [];
  const { isSending } = sending;
  const outdated = hasStatus(sending.error, 409) || (!isSending && hasChanged(items, selected));
  const label = wordsOf(action, subject).label(items.length);
  const obstacle = [
    isSending && "Sending…",
    outdated && "Review it again first.",
    items.length === 0 && "There is nothing to decide.",
    reason.trim() === "" && "Give a reason.",
    ...names.map((name) => typed.get(name)?.trim() !== name && `Type ${name} to confirm.`),
  ].find(Boolean);

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (obstacle) return;
    const confirm = approving ? names.map((name) => typed.get(name)?.trim() ?? "") : undefined;
    sending.send({ verdict, reason: reason.trim(), items: revisionsOf(items), confirm, recovery });
  };
  const reviewAgain = () => {
    setSeen(coverageOf(selected, verdict));
    setTyped(new Map());
    setRecovery(undefined);
    sending.reset();
    text.current?.focus();
  };
  const close = () => isSending || onClose();

  return (
    <Modal
      wide={approving || showsLoss}
      title={`${label}?`}
      description={describe(action, items, subject)}
      descriptionRef={text}
      onClose={close}
    >
      <form onSubmit={submit}>
        <div className="space-y-4 px-5 pb-5">
          <EarlierDecisions items={items} />
          {seen.skipped.length > 0 && <Skipped coverage={seen} />}
          <Cautions verdict={verdict} items={items} />
          {verdict === "record-rescue" && <RescueCommands items={items} />}
          {showsLoss && <Consequences items={chosen} />}
          {verdict === "approve" && <RecoveryChoice items={items} choice={recovery} onChange={setRecovery} />}
          <TextField label="Reason" required value={reason} onChange={setReason} />
          <TypedNames warning={lossWarning(verdict, subject)} names={names} typed={typed} onChange={setTyped} />
        </div>
        <ModalFooter>
          <div className="w-full empty:hidden">
            <Refusal sending={sending} isOutdated={outdated}>
              <Button onClick={reviewAgain}>Review again</Button>
            </Refusal>
          </div>
          <p id={hint} className="mr-auto text-xs text-muted wrap-anywhere">
            {obstacle}
          </p>
          <Button disabled={isSending} onClick={onClose}>
            Cancel
          </Button>
          <Button
            type="submit"
            variant={approving || liftsWait(verdict) ? "danger" : "primary"}
            disabled={Boolean(obstacle)}
            aria-describedby={hint}
          >
            {label}
          </Button>
        </ModalFooter>
      </form>
    </Modal>
  );
}
