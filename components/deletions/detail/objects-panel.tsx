import { useMemo } from "react";
import { Badge } from "@/components/ui/badge";
import { NoMatch } from "@/components/ui/list/no-match";
import { Pager } from "@/components/ui/list/pager";
import { paginate } from "@/components/ui/list/paginate";
import { Table } from "@/components/ui/list/table";
import { Toolbar } from "@/components/ui/list/toolbar";
import type { Column, Filter } from "@/components/ui/list/types";
import { useListParams } from "@/components/ui/list/use-list-params";
import { ClusterLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { OUTCOME_LOOKS } from "@/components/ui/status/looks";
import { formatNumber } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import { sum, unique } from "@/lib/base/collections";
import { OUTCOMES } from "@/lib/plan/constants";
import type { CombinedPlan } from "../plan/combined-plan";
import { qualifiedName } from "../plan/effects";
import { filterRows, type ObjectRow, objectRowsOf } from "../plan/object-rows";
import { Backup, sizeOf, Undo } from "../plan/storage-facts";

const PAGE_SIZE = 20;

const kindsOf = ({ kind, twins }: ObjectRow) =>
  twins.length > 0 ? `${kind}, with its ${twins.map((twin) => twin.kind).join(" and ")}` : kind;

const COLUMNS: Column<ObjectRow>[] = [
  { heading: "Outcome", className: "w-px", cell: (row) => <Badge {...OUTCOME_LOOKS[row.outcome]} /> },
  {
    heading: "Object",
    className: "w-2/5 min-w-56 font-medium wrap-anywhere",
    cell: (row) => <TwoLines below={kindsOf(row)}>{qualifiedName(row)}</TwoLines>,
  },
  { heading: "Cluster", className: "whitespace-nowrap", cell: (row) => <ClusterLink id={row.cluster} /> },
  {
    heading: "Reason",
    className: "w-1/3 min-w-56 text-muted wrap-anywhere",
    cell: (row) => (
      <>
        {row.reason}
        <Undo undo={row.undo} />
      </>
    ),
  },
  {
    heading: "Size",
    className: "whitespace-nowrap text-right tabular-nums",
    cell: ({ storage }) => storage && <TwoLines below={<Backup storage={storage} />}>{sizeOf(storage)}</TwoLines>,
  },
];

function filtersOf({ effects, impact }: CombinedPlan): Filter[] {
  const outcomes = OUTCOMES.map((value) => ({
    value,
    label: `${OUTCOME_LOOKS[value].label} (${formatNumber(impact.outcomes[value])})`,
  }));
  const kinds = unique(effects.map(({ kind }) => kind)).sort();
  return [
    { param: "outcome", label: "Outcome", options: outcomes },
    { param: "kind", label: "Kind", options: kinds.map((kind) => ({ value: kind, label: kind })) },
  ];
}

export function ObjectsPanel({ combined }: { combined: CombinedPlan }) {
  const rows = useMemo(() => objectRowsOf(combined), [combined]);
  const filters = useMemo(() => filtersOf(combined), [combined]);
  const params = useListParams(filters);
  if (rows.length === 0) return null;
  const matching = filterRows(rows, params.values);
  const list = paginate(matching, params.page, PAGE_SIZE);
  return (
    <Panel title="Every object" aside="Worst outcome first">
      <Toolbar noun="objects" filters={filters} params={params}>
        {formatNumber(sum(matching.map(({ twins }) => 1 + twins.length)))} of {formatNumber(combined.effects.length)}
      </Toolbar>
      {matching.length > 0 ? (
        <Table label="Objects" columns={COLUMNS} rows={list.rows} />
      ) : (
        <NoMatch noun="objects" onClear={params.clear} />
      )}
      <Pager label="Objects" list={list} onPage={params.setPage} />
    </Panel>
  );
}
