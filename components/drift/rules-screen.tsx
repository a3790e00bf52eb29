"use client";

import { useDrift } from "@/components/shell/api/drift-queries";
import { urls } from "@/components/shell/navigation/urls";
import { Command } from "@/components/ui/command";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column } from "@/components/ui/list/types";
import { BundleLink } from "@/components/ui/name-links";
import { count, sentence } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { RuleProblemRow } from "@/lib/server/views/drift";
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
        <BundleLink id={row.bundle} />
      </TwoLines>
    ),
  },
  {
    heading: "Problem",
    className: "w-4/5",
    cell: (row) => (
      <div className="space-y-2 pb-1 contain-inline-size">
        <p>
          <span className="font-medium">{row.target}.</span> {sentence(row.problem)}
        </p>
        <div className="grid grid-cols-1 gap-x-4 gap-y-2 md:grid-cols-2">
          <Rule caption="As written" label={nameOf(row)} text={row.rule} />
          {row.fix && <Rule caption="This would work" label={`the fix for ${nameOf(row)}`} text={row.fix} />}
        </div>
      </div>
    ),
  },
];

function Rule({ caption, label, text }: { caption: string; label: string; text: string }) {
  return (
    <div className="space-y-1">
      <p className="caption">{caption}</p>
      <Command label={label} text={text} />
    </div>
  );
}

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
