"use client";

import { CircleHelp } from "lucide-react";
import { useList } from "@/components/api/queries";
import { optionsOf } from "@/components/list/options";
import { SearchableList } from "@/components/list/searchable-list";
import { type Params, urls } from "@/components/navigation/urls";
import type { CrdList, CrdRow } from "@/lib/dashboard/guard-views";
import { CRD_COLUMNS } from "./crd-columns";
import { ClusterChoice, GuardFrame, useChosenCluster } from "./guard-frame";
import { CRD_LOOKS } from "./looks";

const FILTERS = [{ param: "state", label: "State", options: optionsOf(CRD_LOOKS) }];
const COLUMNS = CRD_COLUMNS.toSpliced(2, 0, {
  heading: "Release",
  className: "min-w-36",
  cell: ({ release }) => release ?? <span className="text-muted">None</span>,
});

const emptyOf = ({ unread }: CrdList) =>
  unread
    ? { title: "This cluster could not be read", icon: CircleHelp, tone: "unknown" as const, children: unread }
    : { title: "This cluster has no CRDs" };

export function CrdsScreen() {
  const [cluster] = useChosenCluster();
  const url = (params?: Params) => urls.crds({ cluster, ...params });
  const { data } = useList<CrdRow, CrdList>(url());
  return (
    <GuardFrame lead="Deleting a CRD deletes all its objects.">
      {data && <ClusterChoice on={data} />}
      <SearchableList<CrdRow, CrdList> noun="CRDs" url={url} columns={COLUMNS} filters={FILTERS} empty={emptyOf} />
    </GuardFrame>
  );
}
