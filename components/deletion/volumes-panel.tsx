import { PagedTable } from "@/components/list/paged-table";
import type { Column } from "@/components/list/types";
import { qualifiedName } from "@/components/plan/effects";
import { Backup, sizeOf } from "@/components/plan/storage-facts";
import type { Volume } from "@/components/plan/volumes";
import { OUTCOME_LOOKS } from "@/components/status/looks";
import { Badge } from "@/components/ui/badge";
import { Names } from "@/components/ui/names";
import { Panel } from "@/components/ui/panel";
import { TwoLines } from "@/components/ui/two-lines";
import { clusterName, formatBytes } from "@/components/util/format";

const COLUMNS: Column<Volume>[] = [
  { heading: "Outcome", className: "w-px", cell: (volume) => <Badge {...OUTCOME_LOOKS[volume.outcome]} /> },
  {
    heading: "Claim or volume",
    className: "min-w-40 font-medium",
    cell: ({ lead, members }) => (
      <TwoLines below={members.find((member) => member !== lead)?.name}>{qualifiedName(lead)}</TwoLines>
    ),
  },
  { heading: "Cluster", className: "whitespace-nowrap", cell: ({ lead }) => clusterName(lead.cluster) },
  {
    heading: "Size",
    className: "whitespace-nowrap text-right tabular-nums",
    cell: ({ storage }) => (
      <TwoLines below={storage.usedBytes === undefined ? "" : `${formatBytes(storage.usedBytes)} used`}>
        {sizeOf(storage)}
      </TwoLines>
    ),
  },
  { heading: "Last backup", className: "whitespace-nowrap", cell: ({ storage }) => <Backup storage={storage} /> },
  {
    heading: "Workloads it breaks",
    className: "min-w-40",
    cell: ({ workloads }) => <Names names={workloads.map(({ kind, name }) => `${kind} ${name}`)} />,
  },
];

export function VolumesPanel({ volumes }: { volumes: Volume[] }) {
  if (volumes.length === 0) return null;
  return (
    <Panel title="Volumes" aside="A claim and its volume count once">
      <PagedTable label="Volumes" columns={COLUMNS} rows={volumes} />
    </Panel>
  );
}
