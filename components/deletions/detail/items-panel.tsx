import { Repeat } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { ClusterLink, DeploymentLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { itemLook } from "@/components/ui/status/item-looks";
import { RISK_LOOKS } from "@/components/ui/status/looks";
import { useSubject } from "@/components/ui/status/subject";
import { count, userName } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { DeletionItem } from "@/lib/server/views/fleet";
import { tallyText } from "../decision/approvals";
import { describeSetOff } from "../decision/coverage";
import { Decided } from "../decision/earlier-decisions";
import { unknownsOf } from "../plan/combined-plan";
import { describeImpact } from "../plan/impact";
import { Timing } from "./item-notes";

const isIncomplete = ({ plans, impact }: DeletionItem) =>
  impact.outcomes.unknown > 0 || plans.some((plan) => unknownsOf(plan).length > 0);

function Details(item: DeletionItem) {
  const { state, decision, message, plans, requestedBy } = item;
  const tally = tallyText(item);
  const { notHeld } = useSubject();
  return (
    <div className="space-y-0.5 text-xs wrap-anywhere">
      {state === "not-held" && <p className="font-medium text-danger">{notHeld}</p>}
      {tally && <p className="font-medium">{tally}</p>}
      {decision && (
        <p className="font-medium">
          <Decided decision={decision} />
        </p>
      )}
      {message && <p className="font-medium">{message}</p>}
      <Timing item={item} />
      <p className="text-muted">{plans[0]?.cause.text}</p>
      {item.setsOff && <p className="text-muted">{describeSetOff([item])}</p>}
      {requestedBy && (
        <p title={requestedBy} className="text-muted">
          Attempted by {userName(requestedBy)}
        </p>
      )}
    </div>
  );
}

const COLUMNS: Column<DeletionItem>[] = [
  { heading: "State", className: "w-px", cell: (item) => <Badge {...itemLook(item)} /> },
  {
    heading: "Release",
    className: "whitespace-nowrap font-medium",
    cell: (item) => (
      <TwoLines below={<ClusterLink id={item.cluster} />}>
        <DeploymentLink
          bundle={item.plans.find((plan) => plan.cluster === item.cluster)?.bundle}
          cluster={item.cluster}
        >
          {item.title}
        </DeploymentLink>
      </TwoLines>
    ),
  },
  {
    heading: "At stake",
    className: "min-w-44",
    cell: (item) => (
      <TwoLines below={describeImpact(item.impact, isIncomplete(item))}>
        <Badge {...RISK_LOOKS[item.risk]} />{" "}
        {item.earlierHolds > 0 && (
          <Badge tone="warning" icon={Repeat} label={`Flapping: held ${count(item.earlierHolds + 1, "time")}`} />
        )}
      </TwoLines>
    ),
  },
  { heading: "Details", className: "w-2/5 min-w-64", cell: (item) => <Details {...item} /> },
];

export function ItemsPanel({ items }: { items: DeletionItem[] }) {
  return (
    <Panel title="By release and cluster">
      <PagedTable label="Releases" columns={COLUMNS} rows={items} />
    </Panel>
  );
}
