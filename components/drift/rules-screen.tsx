"use client";

import { useDrift } from "@/components/api/drift-queries";
import { SearchableList } from "@/components/list/searchable-list";
import type { Column } from "@/components/list/types";
import { urls } from "@/components/navigation/urls";
import { Command } from "@/components/ui/command";
import { TwoLines } from "@/components/ui/two-lines";
import { count, sentence } from "@/components/util/format";
import type { RuleProblemRow } from "@/lib/dashboard/drift-views";
import { emptinessOf } from "./coverage";
import { bundleName } from "./drift-columns";
import { DriftFrame } from "./drift-frame";

const FILTERS = [{ param: "bundle", label: "Bundle" }];
const nameOf = ({ index, bundle }: RuleProblemRow) => `rule ${index + 1} of ${bundleName(bundle)}`;

const COLUMNS: Column<RuleProblemRow>[] = [
  {
    heading: "Bundle",
    className: "min-w-40 font-medium",
    cell: (row) => (
      <TwoLines below={`Rule ${row.index + 1}, on ${count(row.clusterCount, "cluster")}`}>
        {bundleName(row.bundle)}
      </TwoLines>
    ),
  },
  {
    heading: "Problem",
    className: "min-w-52",
    cell: (row) => (
      <>
        <p className="font-medium">{row.target}</p>
        <p>{sentence(row.problem)}</p>
      </>
    ),
  },
  {
    heading: "As written",
    className: "w-[28%] max-w-0 min-w-56",
    cell: (row) => <Command label={nameOf(row)} text={row.rule} />,
  },
  {
    heading: "Would work",
    className: "w-[28%] max-w-0 min-w-56",
    cell: (row) => row.fix && <Command label={`the fix for ${nameOf(row)}`} text={row.fix} />,
  },
];

export function RulesScreen() {
  const coverage = useDrift().data?.coverage;
  return (
    <DriftFrame lead="Entries of diff.comparePatches that do not do what they were written to do.">
      <SearchableList
        noun="faulty rules"
        url={urls.ignoreRules}
        columns={COLUMNS}
        filters={FILTERS}
        empty={coverage ? emptinessOf("faulty rules", coverage) : { title: "No faulty rules so far" }}
      />
    </DriftFrame>
  );
}
