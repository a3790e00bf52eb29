import { Save, TriangleAlert } from "lucide-react";
import dynamic from "next/dynamic";
import { type SubmitEvent, useId, useState } from "react";
import { hasStatus } from "@/components/api/request";
import { Loading } from "@/components/list/loading";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Panel } from "@/components/ui/panel";
import { TextField } from "@/components/ui/text-field";
import type { WorkspacePolicy } from "@/lib/policy/views";
import { EffectPanel } from "./effect-panel";
import { useChangePolicy, usePolicyEffect } from "./queries";
import { useSettled } from "./use-settled";

const YamlEditor = dynamic(() => import("@/components/diff/yaml-editor").then(({ YamlEditor }) => YamlEditor), {
  ssr: false,
  loading: () => <Loading what="the editor" />,
});

export function PolicyForm({ policy, onReload }: { policy: WorkspacePolicy; onReload: () => void }) {
  const { workspace } = policy;
  // A live update must not move this, or a save would go over someone else's change.
  const [base, setBase] = useState({ text: policy.text, revision: policy.revision });
  const [text, setText] = useState(policy.text);
  const [reason, setReason] = useState("");
  const settled = useSettled(text);
  const effect = usePolicyEffect({ workspace, text: settled });
  const save = useChangePolicy();
  const hint = useId();

  const isEdited = text !== base.text;
  const obstacle = [
    policy.readOnly,
    save.isPending && "Saving…",
    !isEdited && (save.isSuccess ? "Saved." : "Nothing has been changed."),
    effect.error && "Mend the policy first.",
    (settled !== text || effect.isPlaceholderData || !effect.data) && "Checking…",
    reason.trim() === "" && "Give a reason.",
  ].find(Boolean);

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (obstacle) return;
    const onSuccess = ({ revision }: WorkspacePolicy) => {
      setBase({ text, revision });
      setReason("");
    };
    save.mutate({ workspace, text, revision: base.revision, reason }, { onSuccess });
  };

  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-2">
      <Panel title={`The policy of ${workspace}`} aside={!base.revision && "None is stored, so these defaults hold"}>
        <form className="space-y-3 p-4" onSubmit={submit}>
          <YamlEditor label="The policy" initial={base.text} onChange={setText} />
          <TextField label="Reason for the change" required value={reason} onChange={setReason} />
          <div className="flex flex-wrap items-center gap-2">
            <Button type="submit" variant="primary" disabled={Boolean(obstacle)} aria-describedby={hint}>
              <Save /> Save
            </Button>
            <p id={hint} role="status" className="text-muted">
              {obstacle}
            </p>
          </div>
          {save.error && (
            <Callout role="alert" tone="danger" icon={TriangleAlert} title="It was not saved">
              <p>{save.error.message}</p>
              {hasStatus(save.error, 409) && <Button onClick={onReload}>Drop my edits and load it again</Button>}
            </Callout>
          )}
        </form>
      </Panel>
      <EffectPanel effect={effect.data} fault={effect.error?.message} />
    </div>
  );
}
