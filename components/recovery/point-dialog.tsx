import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type SubmitEvent, useState } from "react";
import { TypedNames } from "@/components/deletions/decision/typed-names";
import { isRefusal, posting, request } from "@/components/shell/api/request";
import { urls } from "@/components/shell/navigation/urls";
import { Modal } from "@/components/ui/modal";
import { SubmitFooter } from "@/components/ui/submit-footer";
import { clusterName, count } from "@/components/ui/text/format";
import { TextField } from "@/components/ui/text-field";
import { LONGEST_REASON } from "@/lib/server/views/constants";
import type { PointAction, PointDetail } from "@/lib/server/views/recovery";
import { RestoreSteps } from "./restore-steps";

export const ACTION_LABELS: Record<PointAction, string> = {
  restore: "Restore",
  swap: "Restore and swap",
  extend: "Extend",
  end: "End now",
};

function describe(action: PointAction, { title, cluster, plan, volumeCount, phase }: PointDetail) {
  const what = `${title} on ${clusterName(cluster)}`;
  const losing = volumeCount > 0 && phase !== "Restored";
  return {
    restore: `This restores ${what}.${plan?.counts.swap ? " What needs a swap stays as it is." : ""}`,
    swap: `This restores ${what}, and replaces what has been made anew. The pods that mount a new claim are deleted.`,
    extend: `This keeps the recovery point of ${what} for longer.`,
    end: `This deletes the saved objects of ${what}${losing ? `, and has the driver delete ${count(volumeCount, "volume")}` : ""}. It cannot be undone.`,
  }[action];
}

interface Props {
  action: PointAction;
  point: PointDetail;
  onClose: () => void;
}

export function PointDialog({ action, point: current, onClose }: Props) {
  // The decision is about what the admin saw, so live updates must not change it underneath them.
  const [point] = useState(current);
  const [reason, setReason] = useState("");
  const [days, setDays] = useState("7");
  const [typed, setTyped] = useState(new Map<string, string>());
  const client = useQueryClient();
  const isRestore = action === "restore" || action === "swap";
  const deletes = action === "swap" || action === "end";
  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: object) =>
      request(`${urls.recoveryPoint(point.id)}/${isRestore ? "restore" : action}`, posting(body)),
    onSettled: () => client.invalidateQueries(),
  });
  const confirm = typed.get(point.title)?.trim();
  const obstacle = [
    isPending && "Sending…",
    isRestore &&
      current.plan?.revision !== point.plan?.revision &&
      "The plan has changed. Cancel, and review it again.",
    reason.trim() === "" && "Give a reason.",
    deletes && confirm !== point.title && `Type ${point.title} to confirm.`,
  ].find(Boolean);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (obstacle) return;
    const own = isRestore ? { revision: point.plan?.revision, swap: action === "swap" } : { days: Number(days) };
    mutate({ reason, confirm, ...own }, { onSuccess: onClose });
  };

  return (
    <Modal
      wide={isRestore}
      title={`${ACTION_LABELS[action]}?`}
      description={describe(action, point)}
      onClose={() => isPending || onClose()}
    >
      <form onSubmit={submit}>
        <div className="space-y-4 px-5 pb-5">
          {isRestore && point.plan && (
            <div className="overflow-hidden rounded-lg border">
              <RestoreSteps plan={point.plan} />
            </div>
          )}
          {action === "extend" && (
            <TextField label="More days" type="number" required min={1} value={days} onChange={setDays} />
          )}
          <TextField label="Reason" required maxLength={LONGEST_REASON} value={reason} onChange={setReason} />
          <TypedNames
            warning="This deletes data."
            names={deletes ? [point.title] : []}
            typed={typed}
            onChange={setTyped}
          />
          <p role="alert" className="text-danger empty:hidden">
            {error &&
              `${error.message}${isRefusal(error) ? "" : " It may have been stored all the same, so look at the point's history first."}`}
          </p>
        </div>
        <SubmitFooter
          obstacle={obstacle}
          variant={deletes ? "danger" : "primary"}
          isPending={isPending}
          onClose={onClose}
        >
          {ACTION_LABELS[action]}
        </SubmitFooter>
      </form>
    </Modal>
  );
}
