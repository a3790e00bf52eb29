"use client";

import { useQueryState } from "nuqs";
import { useEffect } from "react";
import { PolicyEditor } from "@/components/policy/policy-editor";
import type { PolicyKind } from "@/components/policy/policy-kind";
import { usePolicies } from "@/components/shell/api/guard-queries";
import { urls } from "@/components/shell/navigation/urls";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { Segments } from "@/components/ui/segments";
import { clusterName } from "@/components/ui/text/format";
import type { OnCluster, PolicyPreview } from "@/lib/server/views/guard";
import { ClusterChoice, GuardFrame, useChosenCluster } from "./guard-frame";
import { GuardPreview } from "./policy-preview";

const kindOn = ({ cluster, guard }: OnCluster): PolicyKind<PolicyPreview> => ({
  kind: "GuardPolicy",
  url: urls.guardPolicy(),
  // One that is not stored yet may be given any name.
  addressOf: ({ id, revision }) => ({ cluster, name: revision && id }),
  titleOf: ({ id }) => `GuardPolicy ${id} on ${clusterName(cluster)}`,
  saveLabel: `Save on ${clusterName(cluster)}`,
  fileName: "guard-policy.yaml",
  whenAbsent: guard.state === "unknown" ? undefined : "Not stored yet",
  afterDeletion: "Its refusals, rules and exceptions end. The cluster's other policies and the defaults remain.",
  previewTitle: "What it matches",
  previewAside: "With the cluster's other policies",
  renderPreview: (preview, isStored) => <GuardPreview preview={preview} isStored={isStored} />,
});

export function PolicyScreen() {
  const [cluster, setCluster] = useChosenCluster();
  const [name, setName] = useQueryState("name");
  const { data, error, refetch } = usePolicies(cluster);
  // The default can change as guards come and go, which must not take edits to another cluster.
  useEffect(() => {
    if (!cluster && data) void setCluster(data.cluster, { history: "replace" });
  }, [cluster, data, setCluster]);
  const policies = data?.policies.map((one) => ({ ...one, id: one.name })) ?? [];
  const policy = cluster && (policies.find(({ id }) => id === name) ?? policies[0]);
  return (
    <GuardFrame lead="What the guard always allows and always refuses.">
      {!policy &&
        (error ? (
          <Failed what="the policy" message={error.message} onRetry={refetch} />
        ) : (
          <Loading what="the policy" />
        ))}
      {data && policy && (
        <PolicyEditor
          key={cluster}
          kind={kindOn(data)}
          policies={policies}
          chosen={policy}
          onSaved={setName}
          renderChoice={(openId, ask) => (
            <>
              <ClusterChoice on={data} ask={ask} />
              {policies.length > 1 && (
                <div className="flex">
                  <Segments
                    label="Policy"
                    options={policies.map(({ id }) => ({ value: id, label: id }))}
                    value={openId}
                    onChange={(next) => next === openId || ask(() => setName(next))}
                  />
                </div>
              )}
            </>
          )}
        />
      )}
    </GuardFrame>
  );
}
