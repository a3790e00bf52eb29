import { memo, useMemo } from "react";
import { PlanPanels } from "@/components/deletions/detail/plan-panels";
import { combinePlans } from "@/components/deletions/plan/combined-plan";
import { type PlannedOnCluster, releaseName } from "@/components/deletions/plan/effects";
import { describeImpact } from "@/components/deletions/plan/impact";
import { Badge } from "@/components/ui/badge";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { ClusterLink, DeploymentLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { capitalise } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { Plan } from "@/lib/plan/types";
import { Changes } from "../detail/changes";

interface Row extends PlannedOnCluster {
  id: string;
  plans: [Plan];
}

function atStake(row: Row) {
  const { impact, incomplete } = combinePlans([row]);
  return describeImpact(impact, incomplete);
}

const COLUMNS: Column<Row>[] = [
  { heading: "Risk", className: "w-px", cell: ({ plans: [plan] }) => <Badge {...RISK_LOOKS[plan.risk]} /> },
  {
    heading: "Release",
    className: "whitespace-nowrap font-medium",
    cell: (row) => (
      <TwoLines below={<ClusterLink id={row.cluster} />}>
        <DeploymentLink {...row.plans[0]}>{releaseName(row.plans[0], row)}</DeploymentLink>
      </TwoLines>
    ),
  },
  { heading: "Action", cell: ({ plans: [plan] }) => capitalise(plan.action) },
  { heading: "At stake", className: "min-w-44", cell: atStake },
  {
    heading: "Why",
    className: "w-2/5 min-w-64 text-muted wrap-anywhere",
    cell: ({ plans: [plan] }) => plan.cause.text,
  },
];

const rowOf = (plan: Plan, index: number): Row => ({
  id: String(index),
  title: plan.bundle || "Fleet's own objects",
  cluster: plan.cluster,
  plans: [plan],
});

/** Plans that nothing has set off yet, so there is nothing to decide. */
export const PlansView = memo(function PlansView({ plans }: { plans: Plan[] }) {
  const rows = useMemo(() => plans.map(rowOf), [plans]);
  if (rows.length === 0) return null;
  return (
    <>
      <PlanPanels items={rows}>
        <Panel title="By release and cluster">
          <PagedTable label="Releases" columns={COLUMNS} rows={rows} />
        </Panel>
      </PlanPanels>
      <Changes items={rows} />
    </>
  );
});
