import { useMemo } from "react";
import { PlanPanels } from "@/components/deletions/detail/plan-panels";
import { type PlannedOnCluster, qualifiedName, releaseName } from "@/components/deletions/plan/effects";
import { Badge } from "@/components/ui/badge";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { ClusterLink, DeploymentLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { capitalise } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import { CHANGE_LOOKS, chartMove, inOrder, upgradesOf } from "@/components/upgrades/detail/parts";
import type { ChangedPart, Plan } from "@/lib/plan/types";

type Row = PlannedOnCluster & { id: string; plan: Plan };

const RELEASES: Column<Row>[] = [
  { heading: "Risk", className: "w-px", cell: ({ plan }) => <Badge {...RISK_LOOKS[plan.risk]} /> },
  {
    heading: "Release",
    className: "font-medium",
    cell: (row) => (
      <DeploymentLink bundle={row.plan.bundle} cluster={row.cluster}>
        {releaseName(row.plan, row)}
      </DeploymentLink>
    ),
  },
  { heading: "Cluster", cell: ({ cluster }) => <ClusterLink id={cluster} /> },
  {
    heading: "Action",
    cell: ({ plan }) => (
      <TwoLines below={plan.upgrade && chartMove(plan.upgrade)}>
        {plan.cause.isInstall ? "Install" : capitalise(plan.action)}
      </TwoLines>
    ),
  },
  { heading: "Why", className: "w-2/5 min-w-64 text-muted wrap-anywhere", cell: ({ plan }) => plan.cause.text },
];

const PARTS: Column<ChangedPart & { place: string }>[] = [
  { heading: "Change", className: "w-px", cell: (part) => <Badge {...CHANGE_LOOKS[part.change]} /> },
  {
    heading: "What",
    cell: (part) => (part.group === "values" ? "Helm values" : `${part.kind} ${qualifiedName(part)}`),
  },
  { heading: "Where", className: "w-2/5 text-muted", cell: ({ place }) => place },
];

/** An upgrade's diffs are not stored, so this lists what changed and no more. */
export function StoredPlans({ plans }: { plans: Plan[] }) {
  const rows = useMemo(
    () =>
      plans.map((plan, index): Row => {
        const title = plan.bundle || plan.release || "No release";
        return { id: String(index), title, cluster: plan.cluster, plan, plans: [plan] };
      }),
    [plans],
  );
  const parts = upgradesOf(rows).flatMap(({ id, name, parts }) =>
    inOrder(parts).map((part) => ({ ...part, id: `${id} ${part.id}`, place: name })),
  );
  return (
    <PlanPanels items={rows}>
      <Panel title="By release and cluster">
        <PagedTable label="Releases" columns={RELEASES} rows={rows} />
      </Panel>
      {parts.length > 0 && (
        <Panel title="What changes">
          <PagedTable label="Changes" columns={PARTS} rows={parts} />
        </Panel>
      )}
    </PlanPanels>
  );
}
