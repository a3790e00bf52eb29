import { TriangleAlert } from "lucide-react";
import { usePolicyPreview } from "@/components/api/guard-queries";
import { Loading } from "@/components/list/loading";
import { PagedTable } from "@/components/list/paged-table";
import type { Column } from "@/components/list/types";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Panel } from "@/components/ui/panel";
import { TwoLines } from "@/components/ui/two-lines";
import { count, formatNumber } from "@/components/util/format";
import type { PolicyRequest, RulePreview } from "@/lib/dashboard/guard-views";
import { CRD_COLUMNS, examplesText } from "./crd-columns";
import { CRD_LOOKS } from "./looks";

const RULE_COLUMNS: Column<RulePreview>[] = [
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
    cell: ({ isRefusing, why }) => (
      <TwoLines below={why}>
        <Badge {...(isRefusing ? CRD_LOOKS.protected : { label: "Not refusing", tone: "neutral" })} />
      </TwoLines>
    ),
  },
];

export function PolicyPreviewPanel({ draft }: { draft: PolicyRequest }) {
  const { data, error } = usePolicyPreview(draft);
  return (
    <Panel title="What it matches" aside="With the cluster's other policies">
      {error && (
        <div className="p-4">
          <Callout role="alert" tone="danger" icon={TriangleAlert} title="There is no preview">
            <p>{error.message}</p>
          </Callout>
        </div>
      )}
      {!error && !data && <Loading what="the preview" />}
      {!error && data && (
        <div className="divide-y">
          {data.warnings.length > 0 && (
            <div className="p-4">
              <Callout role="status" tone="warning" icon={TriangleAlert}>
                {[...new Set(data.warnings)].map((warning) => (
                  <p key={warning}>{warning}</p>
                ))}
              </Callout>
            </div>
          )}
          {data.crds.length > 0 && <PagedTable label="Matched CRDs" columns={CRD_COLUMNS} rows={data.crds} />}
          {data.rules.length > 0 && <PagedTable label="Rules" columns={RULE_COLUMNS} rows={data.rules} />}
          <p className="px-4 py-3 text-muted">
            A CRD that no policy names is refused while it has objects. That applies to {count(data.unmatched, "CRD")}{" "}
            here.
          </p>
        </div>
      )}
    </Panel>
  );
}
