"use client";

import { FolderX } from "lucide-react";
import { useQueryState } from "nuqs";
import { urls } from "@/components/shell/navigation/urls";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Page } from "@/components/ui/page";
import { Placeholder } from "@/components/ui/placeholder";
import { SearchSelect } from "@/components/ui/search-select";
import type { PolicyEffect } from "@/lib/server/views/policy";
import { FreezesPanel } from "./freezes/freezes-panel";
import { GateEffect } from "./gate-effect";
import { PolicyEditor } from "./policy-editor";
import type { PolicyKind } from "./policy-kind";
import { useWorkspacePolicies } from "./queries";

const GATE: PolicyKind<PolicyEffect> = {
  kind: "GatePolicy",
  url: urls.policy(),
  addressOf: ({ id }) => ({ workspace: id }),
  titleOf: ({ id }) => `GatePolicy of ${id}`,
  saveLabel: "Save",
  fileName: "gate-policy.yaml",
  whenAbsent: "No policy is stored, so these defaults apply",
  afterDeletion: "The workspace goes back to the defaults.",
  previewTitle: "What it means",
  previewAside: "The first line that fits a release counts",
  renderPreview: (effect) => <GateEffect {...effect} />,
};

export function PolicyScreen() {
  const [workspace, setWorkspace] = useQueryState("workspace");
  const { data, error, refetch } = useWorkspacePolicies();
  const policies = data?.policies.map((one) => ({ ...one, id: one.workspace })) ?? [];
  const policy = policies.find(({ id }) => id === workspace) ?? policies[0];
  return (
    <Page title="Policy" lead="What the gate holds in each workspace, who must approve it, and when it may go.">
      {policy && <FreezesPanel workspace={policy.id} />}
      {!data && error && <Failed what="the policy" message={error.message} onRetry={refetch} />}
      {!data && !error && <Loading what="the policy" />}
      {data && !policy && (
        <div className="card">
          <Placeholder icon={FolderX} title="There is no workspace to show" />
        </div>
      )}
      {policy && (
        <PolicyEditor
          kind={GATE}
          policies={policies}
          chosen={policy}
          onSaved={setWorkspace}
          renderChoice={(openId, ask) => (
            <SearchSelect
              label="Workspace"
              values={policies.map(({ id }) => id)}
              value={openId}
              nameOf={String}
              onChange={(next) => next === openId || ask(() => setWorkspace(next))}
            />
          )}
        />
      )}
    </Page>
  );
}
