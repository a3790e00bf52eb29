import { Download, Save, TriangleAlert } from "lucide-react";
import dynamic from "next/dynamic";
import { useState } from "react";
import { useSavePolicy } from "@/components/api/guard-queries";
import { Loading } from "@/components/list/loading";
import { useSettled } from "@/components/policy/use-settled";
import { Button, buttonClass } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Panel } from "@/components/ui/panel";
import { TextField } from "@/components/ui/text-field";
import { clusterName } from "@/components/util/format";
import type { PolicyText } from "@/lib/dashboard/guard-views";
import { LONGEST_REASON } from "@/lib/dashboard/views";
import { PolicyPreviewPanel } from "./policy-preview";

const YamlEditor = dynamic(() => import("@/components/diff/yaml-editor").then((module) => module.YamlEditor), {
  ssr: false,
  loading: () => <Loading what="the editor" />,
});

/** It saves over the revision that it was opened with, so that a live update cannot hide someone else's change. */
export function PolicyEditor({ cluster, policy }: { cluster: string; policy: PolicyText }) {
  const [text, setText] = useState(policy.text);
  const [revision, setRevision] = useState(policy.revision);
  const [reason, setReason] = useState("");
  const settled = useSettled(text);
  const save = useSavePolicy();
  const isCurrent = save.variables?.text === text;
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,2fr)_minmax(0,3fr)]">
      <Panel title={`GuardPolicy ${policy.name}`} aside={!revision && "Not stored yet"}>
        <div className="space-y-3 p-4">
          <YamlEditor label="The policy" initial={policy.text} onChange={setText} />
          <TextField label="Reason, for the audit log" maxLength={LONGEST_REASON} value={reason} onChange={setReason} />
          <div className="flex flex-wrap items-center gap-2">
            <Button
              variant="primary"
              disabled={Boolean(policy.readOnly) || save.isPending}
              onClick={() =>
                save.mutate({ cluster, text, revision, reason }, { onSuccess: (saved) => setRevision(saved.revision) })
              }
            >
              <Save /> Save on {clusterName(cluster)}
            </Button>
            <a
              className={buttonClass("secondary")}
              download="guard-policy.yaml"
              href={`data:application/yaml,${encodeURIComponent(text.replace(/\p{Surrogate}/gu, "\uFFFD"))}`}
            >
              <Download /> Download for git
            </a>
            <p role="status" className="font-medium">
              {save.isSuccess && isCurrent && "Saved."}
            </p>
          </div>
          {policy.readOnly && <p className="text-muted">{policy.readOnly}</p>}
          {save.error && isCurrent && (
            <Callout role="alert" tone="danger" icon={TriangleAlert} title="It was not saved">
              <p>{save.error.message}</p>
            </Callout>
          )}
        </div>
      </Panel>
      <PolicyPreviewPanel draft={{ cluster, text: settled }} />
    </div>
  );
}
