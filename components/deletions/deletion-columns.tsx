import Link from "next/link";
import type { Column } from "@/components/list/types";
import { urls } from "@/components/navigation/urls";
import { describeImpact } from "@/components/plan/impact";
import { DELETION_LOOKS, NOT_HELD, RISK_LOOKS } from "@/components/status/looks";
import { Badge } from "@/components/ui/badge";
import { Names } from "@/components/ui/names";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import { clusterName, listSome } from "@/components/util/format";
import type { DeletionSummary } from "@/lib/dashboard/views";

function Deletion({ id, headline, releases, cause, state }: DeletionSummary) {
  return (
    <>
      <TwoLines below={cause}>
        <Link href={urls.deletion(id)} className="row-link">
          {headline}
        </Link>
        {releases.length > 1 && <span className="text-muted"> with {listSome(releases.slice(1))}</span>}
      </TwoLines>
      {state === "not-held" && <p className="text-xs font-medium text-danger">{NOT_HELD}</p>}
    </>
  );
}

export const DELETION_COLUMNS: Column<DeletionSummary>[] = [
  { heading: "State", className: "w-px", cell: (row) => <Badge {...DELETION_LOOKS[row.state]} /> },
  { heading: "Deletion", className: "max-w-xl min-w-52", cell: (row) => <Deletion {...row} /> },
  {
    heading: "Clusters",
    className: "min-w-32 max-md:hidden",
    cell: (row) => <Names names={row.clusters.map(clusterName)} />,
  },
  {
    heading: "At stake",
    className: "min-w-48",
    cell: (row) => (
      <TwoLines below={describeImpact(row.impact, row.incomplete)}>
        <Badge {...RISK_LOOKS[row.risk]} />
      </TwoLines>
    ),
  },
  { heading: "Since", className: "text-muted max-md:hidden", cell: (row) => row.since && <Time at={row.since} /> },
];
