import { type SubmitEvent, useId, useMemo, useRef, useState } from "react";
import { hasStatus } from "@/components/shell/api/request";
import { Button } from "@/components/ui/button";
import { Modal, ModalFooter } from "@/components/ui/modal";
import { type PageSubject, useSubject } from "@/components/ui/status/subject";
import { count, sentence } from "@/components/ui/text/format";
import { TextField } from "@/components/ui/text-field";
import { unique } from "@/lib/base/collections";
import type { DecisionRequest, DeletionItem, Verdict } from "@/lib/server/views/fleet";
import { isApproval, needsAnother } from "./approvals";
import { Consequences } from "./consequences";
import { coverageOf, describeSetOff, hasChanged, nameItems, namesToConfirm, revisionsOf } from "./coverage";
import { EarlierDecisions } from "./earlier-decisions";
import { OverlapWarning } from "./overlap-warning";
import { RecoveryChoice, underChoice } from "./recovery-choice";
import { Refusal } from "./refusal";
import { RescueCommands } from "./rescue-commands";
import { Skipped } from "./skipped";
import { TypedNames } from "./typed-names";
import { useDecision } from "./use-decision";
import { actionLabel } from "./wording";

interface Props {
  verdict: Exclude<Verdict, "block">;
  selected: DeletionItem[];
  onClose: () => void;
  onDone: (decision: DecisionRequest) => void;
}

function describe(verdict: Props["verdict"], items: DeletionItem[], subject: PageSubject): string {
  if (items.length === 0) return "Nothing in the selection can be decided this way any more.";
  const what = nameItems(items);
  const first = items.every(needsAnother) ? " Nothing happens until a second person has approved it too." : "";
  const seconds = Math.max(...items.map(({ countdownSeconds = 0 }) => countdownSeconds));
  const delay =
    seconds && !first
      ? ` Data is deleted only after ${count(seconds, "second")}, in which you can still block it.`
      : "";
  if (verdict === "approve") return `${subject.approve.describe(what)} ${describeSetOff(items)}`.trim() + first + delay;
  if (verdict === "record-rescue")
    return `You state that you have run the rescue command for ${what}, and that it worked. Holdfast cannot check that. The gate then lets the deletion through. If the rescue did not work, the agent deletes what is listed here.${first}`;
  if (verdict === "keep")
    return `Fleet stops managing ${what}. The objects stay, and will no longer be updated or repaired.`;
  const effects = unique(items.flatMap(({ rescue }) => (rescue ? sentence(rescue.effect) : [])));
  return `This rescues ${what}. ${effects.slice(0, 3).join(" ")}`;
}

export function DecisionDialog({ verdict, selected, onClose, onDone }: Props) {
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
  const names = approving ? namesToConfirm(items) : [];
  const { isSending } = sending;
  const outdated = hasStatus(sending.error, 409) || (!isSending && hasChanged(items, selected));
  const label = actionLabel(verdict, items, subject);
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
      wide={approving}
      title={`${label}?`}
      description={describe(verdict, items, subject)}
      descriptionRef={text}
      onClose={close}
    >
      <form onSubmit={submit}>
        <div className="space-y-4 px-5 pb-5">
          <EarlierDecisions items={items} />
          {seen.skipped.length > 0 && <Skipped coverage={seen} />}
          <OverlapWarning items={items} effect={verdict === "approve" ? "going" : "spared"} />
          {verdict === "record-rescue" && <RescueCommands items={items} />}
          {approving && items.length > 0 && <Consequences items={chosen} />}
          {verdict === "approve" && <RecoveryChoice items={items} choice={recovery} onChange={setRecovery} />}
          <TextField label="Reason" required value={reason} onChange={setReason} />
          <TypedNames
            warning={verdict === "approve" ? "This destroys data." : "Without the rescue, this destroys data."}
            names={names}
            typed={typed}
            onChange={setTyped}
          />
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
            variant={approving ? "danger" : "primary"}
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
