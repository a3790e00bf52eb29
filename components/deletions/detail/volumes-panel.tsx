import { Badge } from "@/components/ui/badge";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { ClusterLink } from "@/components/ui/name-links";
import { Names } from "@/components/ui/names";
import { Panel } from "@/components/ui/panel";
import { OUTCOME_LOOKS } from "@/components/ui/status/looks";
import { formatBytes } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import { qualifiedName } from "../plan/effects";
import { Backup, sizeOf, Undo } from "../plan/storage-facts";
import type { PlannedVolume } from "../plan/volumes";

const COLUMNS: Column<PlannedVolume>[] = [
  { heading: "Outcome", className: "w-px", cell: (volume) => <Badge {...OUTCOME_LOOKS[volume.outcome]} /> },
  {
    heading: "Claim or volume",
    className: "min-w-40 font-medium",
    cell: ({ lead, members }) => (
      <>
        <TwoLines below={members.find((member) => member !== lead)?.name}>{qualifiedName(lead)}</TwoLines>
        <Undo undo={lead.undo} />
      </>
    ),
  },
  { heading: "Cluster", className: "whitespace-nowrap", cell: ({ lead }) => <ClusterLink id={lead.cluster} /> },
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

export function VolumesPanel({ volumes }: { volumes: PlannedVolume[] }) {
  if (volumes.length === 0) return null;
  return (
    <Panel title="Volumes" aside="A claim and its volume count once">
      <PagedTable label="Volumes" columns={COLUMNS} rows={volumes} />
    </Panel>
  );
}
