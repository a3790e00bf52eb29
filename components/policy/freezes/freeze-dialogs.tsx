import { type ReactNode, type SubmitEvent, useRef, useState } from "react";
import { useStatus } from "@/components/shell/api/queries";
import { newRequestId } from "@/components/shell/api/request";
import { Modal } from "@/components/ui/modal";
import { SubmitFooter } from "@/components/ui/submit-footer";
import { TextField } from "@/components/ui/text-field";
import { LONGEST_REASON } from "@/lib/server/views/constants";
import type { FreezeView } from "@/lib/server/views/timing";
import { useWrite } from "../queries";
import { WriteFailure } from "../write-failure";
import { ONLY_DELETIONS } from "./freeze-banner";
import { type FreezeFields, localTime, obstacleOf, requestOf } from "./freeze-form";

export const FREEZES_URL = "/freezes";
const DEFAULT_LENGTH_MS = 24 * 3600_000;

interface Props {
  label: string;
  description: string;
  verb: "saved" | "ended";
  url: string;
  body: () => object;
  obstacle?: string;
  onClose: () => void;
  children: ReactNode;
}

function WriteDialog({ label, description, verb, url, body, obstacle, onClose, children }: Props) {
  const { send, isPending, error } = useWrite(url);
  // The same request, sent again after a lost answer, is stored once.
  const last = useRef({ text: "", requestId: "" });
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (obstacle) return;
    const text = JSON.stringify(body());
    if (text !== last.current.text) last.current = { text, requestId: newRequestId() };
    send({ ...body(), requestId: last.current.requestId }, onClose);
  };
  return (
    <Modal title={`${label}?`} description={description} onClose={() => isPending || onClose()}>
      <form onSubmit={submit}>
        <div className="space-y-3 px-5 pb-5">
          {children}
          <WriteFailure error={error} verb={verb} />
        </div>
        <SubmitFooter obstacle={isPending ? "Sending…" : obstacle} isPending={isPending} onClose={onClose}>
          {label}
        </SubmitFooter>
      </form>
    </Modal>
  );
}

export function FreezeDialog({ workspaces, onClose }: { workspaces: string[]; onClose: () => void }) {
  const [fields, setFields] = useState<FreezeFields>(() => ({
    workspace: workspaces[0] ?? "",
    reason: "",
    until: localTime(Date.now() + DEFAULT_LENGTH_MS),
    clusters: "",
    releases: "",
  }));
  const field = (name: keyof FreezeFields) => ({
    value: fields[name],
    onChange: (value: string) => setFields({ ...fields, [name]: value }),
  });
  const holdsUpgrades = useStatus().data?.gate.upgrades;
  const names = { spellCheck: false, autoCapitalize: "none" };
  return (
    <WriteDialog
      label="Freeze now"
      description={`What the freeze covers waits until its end, even if it is routine or approved, and then goes by itself. A change that has already begun is not stopped. ${holdsUpgrades ? "" : ONLY_DELETIONS}`}
      verb="saved"
      url={FREEZES_URL}
      body={() => requestOf(fields)}
      obstacle={obstacleOf(fields, Date.now())}
      onClose={onClose}
    >
      <label className="block space-y-1">
        <span className="caption block">Workspace</span>
        <select
          className="control w-full"
          value={fields.workspace}
          onChange={({ target }) => field("workspace").onChange(target.value)}
        >
          {workspaces.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      <TextField label="Reason" required maxLength={LONGEST_REASON} {...field("reason")} />
      <TextField
        label={`End (${Intl.DateTimeFormat().resolvedOptions().timeZone})`}
        type="datetime-local"
        required
        max="9999-12-31T23:59"
        {...field("until")}
      />
      <TextField
        label="Only these clusters (optional)"
        placeholder="prod-*, edge-1"
        {...names}
        {...field("clusters")}
      />
      <TextField
        label="Only these releases (optional)"
        placeholder="shop, databases/*"
        {...names}
        {...field("releases")}
      />
    </WriteDialog>
  );
}

export function EndDialog({ freeze: { id, covers, workspace }, onClose }: { freeze: FreezeView; onClose: () => void }) {
  const [reason, setReason] = useState("");
  return (
    <WriteDialog
      label="End the freeze"
      description={`This ends the freeze of ${covers} in ${workspace}. What waits only for this freeze then goes at once.`}
      verb="ended"
      url={`${FREEZES_URL}/${encodeURIComponent(id)}/end`}
      body={() => ({ reason: reason.trim() })}
      obstacle={reason.trim() === "" ? "Give a reason." : undefined}
      onClose={onClose}
    >
      <TextField label="Reason" required maxLength={LONGEST_REASON} value={reason} onChange={setReason} />
    </WriteDialog>
  );
}
