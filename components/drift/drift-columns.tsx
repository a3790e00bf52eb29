import { Anchor, CircleHelp, EyeOff, TriangleAlert } from "lucide-react";
import { qualifiedName } from "@/components/deletions/plan/effects";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import type { Column } from "@/components/ui/list/types";
import { BundleLink, ClusterLinks } from "@/components/ui/name-links";
import { Paths } from "@/components/ui/paths";
import { clusterName, listSome } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { DriftRow } from "@/lib/server/views/drift";
import { DRIFT_LOOKS } from "./looks";

/** Bundles live in the same workspaces as clusters. */
export const bundleName = clusterName;

/** A false alarm is nothing but noise, so it opens with that shown. */
export function ObjectLink({ row }: { row: DriftRow }) {
  return (
    <Link
      href={urls.driftRow(row.id, { noise: row.state === "false-alarm" ? "true" : undefined })}
      className="row-link"
    >
      {row.kind} {qualifiedName(row)}
    </Link>
  );
}

export function Marks({ row }: { row: DriftRow }) {
  return (
    <>
      {!row.liveKnown && <Badge label="Live values unknown" tone="unknown" icon={CircleHelp} />}
      {!row.fleetReports && <Badge label="Not reported by Fleet" tone="neutral" icon={EyeOff} />}
      {row.isHook && <Badge label="Hook" tone="neutral" icon={Anchor} />}
      {row.warns && <Badge label="Has a warning" tone="danger" icon={TriangleAlert} />}
    </>
  );
}

const STATE: Column<DriftRow> = {
  heading: "State",
  className: "w-px",
  cell: (row) => <Badge {...DRIFT_LOOKS[row.state]} />,
};

const OBJECT: Column<DriftRow> = {
  heading: "Object",
  className: "max-w-md min-w-52",
  cell: (row) => (
    <TwoLines
      below={
        <>
          Bundle <BundleLink id={row.bundle} />
        </>
      }
    >
      <ObjectLink row={row} />
    </TwoLines>
  ),
};

const CLUSTERS: Column<DriftRow> = {
  heading: "Clusters",
  className: "min-w-32",
  cell: (row) => <ClusterLinks names={row.clusters} total={row.clusterCount} />,
};

const summary = (heading: string): Column<DriftRow> => ({
  heading,
  className: "max-w-xl min-w-52 wrap-anywhere",
  cell: (row) => (
    <>
      <Paths text={row.summary} />
      <div className="mt-1 flex flex-wrap gap-1 empty:hidden">
        <Marks row={row} />
      </div>
    </>
  ),
});

const AUTHOR: Column<DriftRow> = {
  heading: "Changed by",
  className: "min-w-32",
  cell: ({ managers }) => listSome(managers) || <span className="text-muted">unknown</span>,
};

export const DRIFT_COLUMNS = [STATE, OBJECT, CLUSTERS, summary("What changed"), AUTHOR];
export const FALSE_ALARM_COLUMNS = [STATE, OBJECT, CLUSTERS, summary("Why")];
