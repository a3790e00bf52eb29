"use client";

import { FolderX } from "lucide-react";
import { useQueryState } from "nuqs";
import { useState } from "react";
import { Failed } from "@/components/list/failed";
import { Loading } from "@/components/list/loading";
import { Page } from "@/components/ui/page";
import { Placeholder } from "@/components/ui/placeholder";
import { SearchSelect } from "@/components/ui/search-select";
import { PolicyForm } from "./policy-form";
import { useWorkspacePolicies } from "./queries";

export function PolicyScreen() {
  const [workspace, setWorkspace] = useQueryState("workspace");
  const [loads, setLoads] = useState(0);
  const { data, error, refetch } = useWorkspacePolicies();
  const policy = data?.policies.find((one) => one.workspace === workspace) ?? data?.policies[0];
  return (
    <Page title="Policy" lead="What the gate holds in each workspace, and who must approve it.">
      {!data && error && <Failed what="the policy" message={error.message} onRetry={refetch} />}
      {!data && !error && <Loading what="the policy" />}
      {data && !policy && (
        <div className="card">
          <Placeholder icon={FolderX} title="There is no workspace to show" />
        </div>
      )}
      {data && policy && (
        <>
          <SearchSelect
            label="Workspace"
            values={data.policies.map((one) => one.workspace)}
            value={policy.workspace}
            nameOf={String}
            onChange={setWorkspace}
          />
          <PolicyForm key={`${policy.workspace} ${loads}`} policy={policy} onReload={() => setLoads(loads + 1)} />
        </>
      )}
    </Page>
  );
}
