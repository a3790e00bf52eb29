"use client";

import { useQueryState } from "nuqs";
import { usePolicies } from "@/components/api/guard-queries";
import { Failed } from "@/components/list/failed";
import { Loading } from "@/components/list/loading";
import { Segments } from "@/components/ui/segments";
import { ClusterChoice, GuardFrame, useChosenCluster } from "./guard-frame";
import { PolicyEditor } from "./policy-editor";

export function PolicyScreen() {
  const [cluster] = useChosenCluster();
  const [name, setName] = useQueryState("name");
  const { data, error, refetch } = usePolicies(cluster);
  const policy = data?.policies.find((it) => it.name === name) ?? data?.policies[0];
  return (
    <GuardFrame lead="What the guard always allows and always refuses.">
      {!data &&
        (error ? (
          <Failed what="the policy" message={error.message} onRetry={refetch} />
        ) : (
          <Loading what="the policy" />
        ))}
      {data && policy && (
        <>
          <ClusterChoice on={data} />
          {data.policies.length > 1 && (
            <div className="flex">
              <Segments
                label="Policy"
                options={data.policies.map((it) => ({ value: it.name, label: it.name }))}
                value={policy.name}
                onChange={setName}
              />
            </div>
          )}
          <PolicyEditor key={`${data.cluster} ${policy.name}`} cluster={data.cluster} policy={policy} />
        </>
      )}
    </GuardFrame>
  );
}
