import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { isRefusal, newRequestId, posting, request } from "@/components/shell/api/request";
import { Modal } from "@/components/ui/modal";
import { SubmitFooter } from "@/components/ui/submit-footer";
import { count } from "@/components/ui/text/format";
import { TextField } from "@/components/ui/text-field";
import { LONGEST_REASON } from "@/lib/server/views/constants";
import { ClusterChecklist, lackingPermission } from "./cluster-checklist";

interface Props {
  title: string;
  description: string;
  /** For the button, such as "Accept". */
  verb: string;
  path: string;
  /** What the request has besides the clusters and the reason. */
  body?: object;
  clusters: string[];
  /** Those to begin with. */
  suggested: string[];
  forbidden: string[];
  obstacle?: string | false;
  onClose: () => void;
  children?: ReactNode;
}

/** The dialog that begins an acceptance, or ends one. */
export function AcceptanceForm(props: Props) {
  const { title, description, verb, path, body, clusters, suggested, forbidden, onClose, children } = props;
  const whyNot = lackingPermission(forbidden);
  const [chosen, choose] = useState(() => suggested.filter((cluster) => !whyNot(cluster)));
  const [reason, setReason] = useState("");
  const [sent, setSent] = useState({ text: "", requestId: "" });
  const client = useQueryClient();
  const { mutate, error, isPending } = useMutation({
    mutationFn: (whole: object) => request(path, posting(whole)),
    // Not awaited: the refreshed page may no longer have this dialog's button.
    onSettled: () => void client.invalidateQueries(),
  });
  const obstacle = [
    isPending && "Sending…",
    props.obstacle,
    chosen.length === 0 && "Choose a cluster.",
    reason.trim() === "" && "Give a reason.",
  ].find(Boolean);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (obstacle) return;
    const whole = { ...body, clusters: chosen, reason };
    // Only the very same request is a repeat.
    const text = JSON.stringify(whole);
    const requestId = text === sent.text ? sent.requestId : newRequestId();
    setSent({ text, requestId });
    mutate({ ...whole, requestId }, { onSuccess: onClose });
  };

  return (
    <Modal title={title} description={description} onClose={() => isPending || onClose()}>
      <form onSubmit={submit}>
        <div className="space-y-4 px-5 pb-5">
          {children}
          <ClusterChecklist clusters={clusters} chosen={chosen} onChange={choose} whyNot={whyNot} />
          <TextField label="Reason" required maxLength={LONGEST_REASON} value={reason} onChange={setReason} />
          <p role="alert" className="text-danger wrap-anywhere empty:hidden">
            {error &&
              `${error.message}${isRefusal(error) ? "" : " It may have been stored all the same. Sending it again is safe."}`}
          </p>
        </div>
        <SubmitFooter obstacle={obstacle} isPending={isPending} onClose={onClose}>
          {verb} on {count(chosen.length, "cluster")}
        </SubmitFooter>
      </form>
    </Modal>
  );
}
