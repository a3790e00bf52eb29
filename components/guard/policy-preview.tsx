import { Warnings } from "@/components/policy/preview";
import { Badge } from "@/components/ui/badge";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { count, formatNumber } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { PolicyPreview, RulePreview } from "@/lib/server/views/guard";
import { crdColumns, examplesText } from "./crd-columns";
import { ruleLook } from "./looks";

const ruleColumns = (isStored: boolean): Column<RulePreview>[] => [
  { heading: "Refuses", className: "min-w-48 font-medium wrap-anywhere", cell: (rule) => rule.refuse },
  {
    heading: "Matches",
    needsHeading: true,
    className: "min-w-32 wrap-anywhere",
    cell: ({ matches, examples }) => (
      <TwoLines below={examplesText(examples, matches)}>{formatNumber(matches)}</TwoLines>
    ),
  },
  {
    heading: "Now",
    className: "min-w-40",
    cell: (rule) => (
      <TwoLines below={rule.why}>
        <Badge {...ruleLook(rule, isStored)} />
      </TwoLines>
    ),
  },
];

export function GuardPreview({ preview, isStored }: { preview: PolicyPreview; isStored: boolean }) {
  const { warnings, exposed, crds, rules, unmatched } = preview;
  return (
    <>
      <Warnings warnings={warnings} exposed={exposed} />
      {crds.length + rules.length > 0 && (
        <div className="divide-y overflow-hidden rounded-md border">
          {crds.length > 0 && <PagedTable label="Matched CRDs" columns={crdColumns(isStored)} rows={crds} />}
          {rules.length > 0 && <PagedTable label="Rules" columns={ruleColumns(isStored)} rows={rules} />}
        </div>
      )}
      <p className="text-muted">
        No policy names the other {count(unmatched, "CRD")} here. A guard refuses each while it has objects.
      </p>
    </>
  );
}
