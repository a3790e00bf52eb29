import { qualifiedName } from "@/components/deletions/plan/effects";
import { Badge } from "@/components/ui/badge";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { formatNumber, sentence } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import { sum } from "@/lib/base/collections";
import type { RestorePlanView, RestoreStepView } from "@/lib/server/views/recovery";
import { STEP_LOOKS } from "./looks";

const COLUMNS: Column<RestoreStepView & { id: string }>[] = [
  { heading: "Step", className: "w-px", cell: ({ action }) => <Badge {...STEP_LOOKS[action]} /> },
  {
    heading: "Object",
    className: "w-2/5 min-w-40 font-medium wrap-anywhere",
    cell: (step) => <TwoLines below={step.kind}>{qualifiedName(step)}</TwoLines>,
  },
  { heading: "Details", className: "min-w-48 text-muted wrap-anywhere", cell: ({ text }) => sentence(text) },
];

export function RestoreSteps({ plan: { steps, counts } }: { plan: RestorePlanView }) {
  const rows = steps.map((step) => ({ ...step, id: `${step.apiVersion} ${step.kind} ${qualifiedName(step)}` }));
  const total = sum(Object.values(counts));
  return (
    <>
      <PagedTable label="Steps" columns={COLUMNS} rows={rows} />
      {total > rows.length && (
        <p className="border-t px-4 py-2 text-muted">
          These are the first {rows.length} of {formatNumber(total)} objects.
        </p>
      )}
    </>
  );
}
