import { Command } from "@/components/ui/command";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { ClusterLink, DeploymentLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { TwoLines } from "@/components/ui/two-lines";
import type { UnprotectedRelease } from "@/lib/server/views/upgrades";

const TITLE = "Unprotected releases";
const COLUMNS: Column<UnprotectedRelease>[] = [
  {
    heading: "Release",
    className: "font-medium",
    cell: (row) => (
      <TwoLines below={row.bundle}>
        <DeploymentLink {...row}>{row.release}</DeploymentLink>
      </TwoLines>
    ),
  },
  { heading: "Cluster", className: "whitespace-nowrap", cell: (row) => <ClusterLink id={row.cluster} /> },
  { heading: "Why", className: "w-1/2 min-w-56 text-muted", cell: (row) => row.reason },
];

export function Protection({ unprotected, complete }: { unprotected: UnprotectedRelease[]; complete: boolean }) {
  const rows = unprotected.map((row) => ({ ...row, id: `${row.cluster} ${row.bundle} ${row.release}` }));
  return (
    <>
      <Panel title={TITLE} aside="Neither the gate nor a deployed keepResources protects these">
        {rows.length > 0 ? (
          <PagedTable label={TITLE} columns={COLUMNS} rows={rows} />
        ) : (
          <p className="px-4 py-3 text-muted">{complete ? "None." : "None in what could be read."}</p>
        )}
      </Panel>
      <Panel title="Hold the agents too">
        <div className="max-w-3xl space-y-2 px-4 py-3">
          <p>
            A new agent can uninstall a release by itself, and the gate then has no request to refuse. To hold each
            cluster's agent upgrade until its plan is routine or approved, set <code>gate.holdAgents: true</code> in the
            Helm chart. Without the chart, repeat your <code>holdfast gate install</code> command with all its flags,
            and add this one:
          </p>
          <Command label="Flag to hold agent upgrades" text="--hold-agents" />
        </div>
      </Panel>
    </>
  );
}
