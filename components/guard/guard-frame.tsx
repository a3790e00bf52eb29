import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import type { AskBeforeDropping } from "@/components/policy/use-drop-question";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Page } from "@/components/ui/page";
import { SearchSelect } from "@/components/ui/search-select";
import { Tabs } from "@/components/ui/tabs";
import { clusterName } from "@/components/ui/text/format";
import type { OnCluster } from "@/lib/server/views/guard";
import { healthLook, healthText } from "./looks";

export const useChosenCluster = () => useQueryState("cluster", { history: "push" });

export function GuardFrame({ lead, children }: { lead: string; children: ReactNode }) {
  const [cluster] = useChosenCluster();
  const tabs = [
    { label: "Coverage", href: urls.guard() },
    { label: "CRDs", href: urls.crds({ cluster }) },
    { label: "Policy", href: urls.guardPolicy({ cluster }) },
    { label: "Unfinished uninstalls", href: urls.unfinished() },
  ];
  return (
    <Page title="Guard" lead={lead}>
      <Tabs label="Pages of the guard" tabs={tabs} />
      {children}
    </Page>
  );
}

export function ClusterChoice({
  on: { cluster, clusters, guard },
  ask = (action) => action(),
}: {
  on: OnCluster;
  ask?: AskBeforeDropping;
}) {
  const [, choose] = useChosenCluster();
  return (
    <div className="flex flex-wrap items-end gap-x-4 gap-y-2">
      <SearchSelect
        label="Cluster"
        values={clusters}
        value={cluster}
        nameOf={clusterName}
        onChange={(next) => next === cluster || ask(() => choose(next))}
      />
      <p className="min-w-0 pb-1.5 text-muted wrap-anywhere">
        Its guard: <Badge {...healthLook(guard)} /> {healthText(guard)}
      </p>
    </div>
  );
}
