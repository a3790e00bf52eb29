import { Undo2 } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { TypedNames } from "@/components/deletions/decision/typed-names";
import { Button } from "@/components/ui/button";
import { Loading } from "@/components/ui/list/loading";
import { Modal, ModalFooter } from "@/components/ui/modal";
import { SubmitFooter } from "@/components/ui/submit-footer";
import { count, listSome } from "@/components/ui/text/format";
import { TextField } from "@/components/ui/text-field";
import { present, unique } from "@/lib/base/collections";
import { LONGEST_REASON } from "@/lib/server/views/constants";
import type { DriftDetail } from "@/lib/server/views/drift";
import type { RevertItem, RevertPreview } from "@/lib/server/views/revert";
import { ActionButton } from "./action-button";
import { ClusterChecklist, lackingPermission } from "./cluster-checklist";
import { RevertOutcomes, RevertSummary } from "./revert-summary";
import { itemsToSend, lacksFirstApproval, useRevert, useRevertPreview } from "./use-revert";

const NO_PREVIEW: RevertPreview = { places: [], items: [] };

export const Revert = ({ drift }: { drift: DriftDetail }) => (
  <ActionButton label="Revert…" icon={Undo2} unavailable={drift.actions.revert.unavailable}>
    {(close) => <RevertDialog drift={drift} onClose={close} />}
  </ActionButton>
);

function Checkbox({ label, checked, onChange }: { label: string; checked: boolean; onChange(is: boolean): void }) {
  return (
    <label className="flex items-start gap-2 py-0.5 wrap-anywhere">
      <input
        type="checkbox"
        className="mt-0.75 size-3.5 shrink-0 accent-ink"
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
      {label}
    </label>
  );
}

interface PlaceChoice {
  all: string[];
  chosen: string[];
}

function PlaceChecklist({ all, chosen, onChange }: PlaceChoice & { onChange(choice: PlaceChoice): void }) {
  if (all.length < 2) return null;
  const set = (place: string, isChosen: boolean) =>
    onChange({ all, chosen: all.filter((one) => (one === place ? isChosen : chosen.includes(one))) });
  return (
    <fieldset className="min-w-0">
      <legend className="caption mb-1.5">What to revert</legend>
      <div className="max-h-40 overflow-y-auto rounded-md border px-3 py-1.5">
        {all.map((place) => (
          <Checkbox key={place} label={place} checked={chosen.includes(place)} onChange={(is) => set(place, is)} />
        ))}
      </div>
    </fieldset>
  );
}

function Approvers({ items }: { items: RevertItem[] }) {
  if (!items.some(({ approvals }) => approvals)) return null;
  const given = unique(items.flatMap(({ approvals }) => approvals?.given ?? []));
  return (
    <p>
      The policy asks for two approvers. {given.length > 0 && `${listSome(given)} approved this. `}
      {isFirstApproval(items) && "Nothing is reverted until a second person has done the same on this page."}
    </p>
  );
}

const isFirstApproval = (items: RevertItem[]) => items.some(lacksFirstApproval);

interface Props {
  drift: DriftDetail;
  onClose: () => void;
}

function RevertDialog({ drift: current, onClose }: Props) {
  // The row loses each cluster as it is reverted.
  const [drift, setDrift] = useState(current);
  const sending = useRevert(drift.id);
  const { isPending, outcomes, failure, asked } = sending;
  // An object that has changed again has another row.
  const followRow = () => current.id !== drift.id && setDrift(current);
  return (
    <Modal
      wide
      title={`Revert ${drift.kind} ${drift.name}`}
      description="A revert puts back what Fleet deployed. It is planned first, and it is recorded in the audit log."
      onClose={() => isPending || onClose()}
    >
      {outcomes.length === 0 ? (
        <RevertForm key={drift.id} drift={drift} sending={sending} onClose={onClose} onPlanAgain={followRow} />
      ) : (
        <>
          <div className="space-y-4 px-5 pb-5">
            <RevertOutcomes outcomes={outcomes} left={isPending ? 0 : asked - outcomes.length} />
            <Problem text={failure} />
          </div>
          <ModalFooter>
            <Button autoFocus disabled={isPending} onClick={onClose}>
              {isPending ? "Reverting…" : "Close"}
            </Button>
          </ModalFooter>
        </>
      )}
    </Modal>
  );
}

const Problem = ({ text }: { text?: string | null }) => (
  <p role="alert" className="text-danger wrap-anywhere empty:hidden">
    {text}
  </p>
);

interface FormProps extends Props {
  sending: ReturnType<typeof useRevert>;
  onPlanAgain: () => void;
}

function RevertForm({ drift, sending, onClose, onPlanAgain }: FormProps) {
  const { send, isPending, failure, reset } = sending;
  const whyNot = lackingPermission(drift.actions.revert.forbidden);
  const [clusters, setClusters] = useState(() => {
    const accepted = new Set(drift.acceptances.flatMap((acceptance) => acceptance.clusters));
    const open = drift.clusters.filter((cluster) => !whyNot(cluster));
    // Someone wants it to stay there, so that takes a tick of its own.
    return open.filter((cluster) => !accepted.has(cluster));
  });
  const [choice, setChoice] = useState<PlaceChoice>();
  const places = choice && choice.chosen.length < choice.all.length ? choice.chosen : undefined;
  const [reason, setReason] = useState("");
  const [typed, setTyped] = useState(new Map<string, string>());
  const [breakFreeze, setBreakFreeze] = useState(false);
  const { data = NO_PREVIEW, isFetching, error, refetch } = useRevertPreview(drift.id, clusters, places);

  const items = itemsToSend(data.items);
  const names = unique(present(items.map(({ confirmName }) => confirmName)));
  const freeze = unique(present(items.map((item) => item.freeze))).join(". ");
  const untyped = names.find((name) => typed.get(name)?.trim() !== name);
  const obstacles: [unknown, string][] = [
    [isPending, "Reverting…"],
    [clusters.length === 0, "Choose a cluster."],
    [places?.length === 0, "Choose what to revert."],
    [isFetching, "Planning…"],
    [error || items.length === 0, "Nothing here can be reverted."],
    [reason.trim() === "", "Give a reason."],
    [untyped, `Type ${untyped} to confirm.`],
    [freeze && !breakFreeze, "A freeze is in force."],
  ];
  const obstacle = obstacles.find(([applies]) => applies)?.[1];
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (!obstacle) send({ items, places, reason, confirm: names, breakFreeze });
  };
  const planAgain = () => {
    reset();
    onPlanAgain();
    void refetch();
  };
  const problem = failure ?? error?.message;

  return (
    <form onSubmit={submit}>
      <fieldset disabled={isPending} className="min-w-0 space-y-4 px-5 pb-5">
        {(drift.clusters.length > 1 || drift.acceptances.length > 0) && (
          <ClusterChecklist clusters={drift.clusters} chosen={clusters} onChange={setClusters} whyNot={whyNot} />
        )}
        <PlaceChecklist all={data.places} chosen={data.places} {...choice} onChange={setChoice} />
        {isFetching ? <Loading what="the plan" /> : <RevertSummary items={data.items} />}
        <Approvers items={items} />
        {freeze && (
          <Checkbox label={`${freeze}. Break it for this revert.`} checked={breakFreeze} onChange={setBreakFreeze} />
        )}
        <TextField label="Reason" required maxLength={LONGEST_REASON} value={reason} onChange={setReason} />
        <TypedNames warning="This deletes data." names={names} typed={typed} onChange={setTyped} />
        <Problem text={problem} />
      </fieldset>
      <SubmitFooter
        obstacle={obstacle}
        variant={items.every(({ plan }) => plan?.risk === "routine") ? "primary" : "danger"}
        more={problem && <Button onClick={planAgain}>Plan again</Button>}
        isPending={isPending}
        onClose={onClose}
      >
        {isFirstApproval(items) ? "Approve" : "Revert"}
        {items.length > 0 && ` on ${count(items.length, "cluster")}`}
      </SubmitFooter>
    </form>
  );
}
