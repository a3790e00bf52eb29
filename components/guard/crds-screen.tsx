"use client";

import { useQueryClient } from "@tanstack/react-query";
import { CircleHelp } from "lucide-react";
import { useEffect, useRef } from "react";
import { usePolicies } from "@/components/shell/api/guard-queries";
import { useList } from "@/components/shell/api/queries";
import { type Params, urls } from "@/components/shell/navigation/urls";
import { optionsOf } from "@/components/ui/list/options";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { CrdList, CrdRow } from "@/lib/server/views/guard";
import { crdColumns } from "./crd-columns";
import { ClusterChoice, GuardFrame, useChosenCluster } from "./guard-frame";
import { CRD_LOOKS } from "./looks";

const FILTERS = [{ param: "state", label: "State", options: optionsOf(CRD_LOOKS) }];
const COLUMNS = crdColumns(true).toSpliced(2, 0, {
  heading: "Release",
  className: "min-w-36",
  cell: ({ release }) => release ?? <span className="text-muted">None</span>,
});

const emptyOf = ({ unread }: CrdList) =>
  unread
    ? { title: "This cluster could not be read", icon: CircleHelp, tone: "unknown" as const, children: unread }
    : { title: "This cluster has no CRDs" };

/** The list costs a reading of the whole cluster, so it is the policies that are polled. */
function useRefreshOnPolicyChange(cluster: string | null) {
  const client = useQueryClient();
  const revisions = usePolicies(cluster)
    .data?.policies.map(({ revision }) => revision)
    .join();
  const last = useRef(revisions);
  useEffect(() => {
    if (last.current !== undefined && last.current !== revisions) void client.invalidateQueries();
    last.current = revisions;
  }, [client, revisions]);
}

export function CrdsScreen() {
  const [cluster] = useChosenCluster();
  const url = (params?: Params) => urls.crds({ cluster, ...params });
  const { data } = useList<CrdRow, CrdList>(url());
  useRefreshOnPolicyChange(cluster);
  return (
    <GuardFrame lead="Deleting a CRD deletes all its objects.">
      {data && <ClusterChoice on={data} />}
      <SearchableList<CrdRow, CrdList> noun="CRDs" url={url} columns={COLUMNS} filters={FILTERS} empty={emptyOf} />
    </GuardFrame>
  );
}
