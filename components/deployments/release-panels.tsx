import { CircleHelp } from "lucide-react";
import { DRIFT_LOOKS } from "@/components/drift/looks";
import { statusLook } from "@/components/releases/looks";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { PagedTable } from "@/components/ui/list/paged-table";
import type { Column } from "@/components/ui/list/types";
import { Panel } from "@/components/ui/panel";
import { deploymentLook } from "@/components/ui/status/looks";
import { count, formatNumber } from "@/components/ui/text/format";
import type { Look } from "@/components/ui/tone";
import type { DeploymentDetail, ObjectHealth } from "@/lib/server/views/deployments";
import { CommitName } from "./origin";

const OBJECT_LOOKS: Record<ObjectHealth["state"], Look> = {
  ...DRIFT_LOOKS,
  "not-ready": deploymentLook("Not Ready"),
  "was-ready": { label: "Was Ready", tone: "unknown", icon: CircleHelp },
  ready: deploymentLook("Ready"),
};

const OBJECTS: Column<ObjectHealth>[] = [
  { heading: "State", className: "w-px", cell: ({ state }) => <Badge {...OBJECT_LOOKS[state]} /> },
  { heading: "Object", className: "font-medium", cell: ({ kind, name }) => `${kind} ${name}` },
  { heading: "Namespace", className: "text-muted", cell: ({ namespace }) => namespace },
  { heading: "The agent says", className: "w-2/5 wrap-anywhere", cell: ({ message }) => message },
];

export function ObjectsPanel({ objects, objectCount }: DeploymentDetail) {
  const has = (wanted: ObjectHealth["state"]) => objects.some(({ state }) => state === wanted);
  const notes = [
    objectCount > objects.length ? `The worst ${formatNumber(objects.length)} of` : "",
    `${count(objectCount, "object")}, as the agent reports them.`,
    has("was-ready") ? "It is not checking them now." : "",
    has("unknown") ? "It names only ten that are not Ready, and ten that are modified." : "",
  ];
  return (
    <Panel title="Objects" aside={objectCount > 0 && notes.join(" ")}>
      {objectCount > 0 ? (
        <PagedTable label="Objects" columns={OBJECTS} rows={objects} />
      ) : (
        <p className="px-4 py-3 text-muted">The agent reports no objects.</p>
      )}
    </Panel>
  );
}

export function RevisionsPanel({ revisions, revision, release, cluster, unread }: DeploymentDetail) {
  const columns: Column<(typeof revisions)[number]>[] = [
    { heading: "State", className: "w-px", cell: ({ status }) => <Badge {...statusLook(status)} /> },
    {
      heading: "Revision",
      cell: (row) => (
        <Link className="link" href={urls.releaseValues({ id: `${cluster}/${release}`, revision: row.revision })}>
          Revision {row.revision}
        </Link>
      ),
    },
    { heading: "Chart", cell: ({ chart }) => chart },
    { heading: "Deployed from", cell: ({ commit }) => commit && <CommitName commit={commit} /> },
  ];
  const reported = revision ? `The agent reports revision ${revision}.` : "The agent reports no release.";
  return (
    <Panel title="Revisions">
      {revisions.length > 0 ? (
        <PagedTable
          label="Revisions"
          columns={columns}
          rows={revisions.map((row) => ({ ...row, id: `${row.revision}` }))}
        />
      ) : (
        <p className="px-4 py-3 text-muted">
          {reported}{" "}
          {unread
            ? "Helm's records are on the cluster, so they are unknown."
            : "The cluster has no readable record of it."}
        </p>
      )}
    </Panel>
  );
}
