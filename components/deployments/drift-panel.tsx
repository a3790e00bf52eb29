import { DRIFT_COLUMNS, FALSE_ALARM_COLUMNS } from "@/components/drift/drift-columns";
import { useList } from "@/components/shell/api/queries";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { Loading } from "@/components/ui/list/loading";
import { Table } from "@/components/ui/list/table";
import { Panel } from "@/components/ui/panel";
import { count } from "@/components/ui/text/format";
import type { DriftList, DriftRow } from "@/lib/server/views/drift";
import type { Within } from "./deployment-list";

const MOST_ROWS = 5;

interface Props {
  within: Within;
  /** Set when one of its clusters cannot be read. */
  isPartial: boolean;
}

function emptinessOf({ coverage, accepted }: DriftList, { within, isPartial }: Props) {
  if (isPartial) return "None was found. Where a cluster cannot be read, only what Fleet reports is known.";
  if (coverage.checking) return "None has been found so far. Holdfast is still checking.";
  // Each list names only its first hundred.
  const mayBeAmong = (some: { cluster: string }[], total: number) =>
    total > new Set(some.map(({ cluster }) => cluster)).size ||
    some.some(({ cluster }) => !within.cluster || cluster === within.cluster);
  if (mayBeAmong(coverage.behind, coverage.behindClusters))
    return "None was found at the last check. A later edit may be missing.";
  return mayBeAmong(coverage.unread, coverage.unreadClusters)
    ? "None was found in the releases that could be checked."
    : `No ${accepted ? "other " : ""}drift was found.`;
}

export function DriftPanel(props: Props) {
  const { within } = props;
  const { data: drift, error } = useList<DriftRow, DriftList>(urls.drift({ ...within }));
  const alarms = useList<DriftRow, DriftList>(urls.drift({ ...within, state: "false-alarm" })).data;
  const all = (href: string, { matched }: DriftList, noun: string) => (
    <Link className="link" href={href}>
      Open the list of {count(matched, noun)}
    </Link>
  );
  return (
    <>
      <Panel title="Drift" aside={drift?.rows[0] && all(urls.drift({ ...within }), drift, "object")}>
        {drift && drift.accepted > 0 && (
          <p className="border-b px-4 py-3">
            <Link className="link" href={urls.acceptedDrift({ ...within })}>
              The drift of {count(drift.accepted, "object")} is accepted
            </Link>
          </p>
        )}
        {drift?.rows[0] && (
          <Table label="Drifted objects" columns={DRIFT_COLUMNS} rows={drift.rows.slice(0, MOST_ROWS)} />
        )}
        {drift && !drift.rows[0] && <p className="px-4 py-3 text-muted">{emptinessOf(drift, props)}</p>}
        {!drift &&
          (error ? <p className="px-4 py-3">Its drift is unknown. {error.message}</p> : <Loading what="drift" />)}
      </Panel>
      {alarms?.rows[0] && (
        <Panel title="Fleet's false alarms" aside={all(urls.falseAlarms({ ...within }), alarms, "false alarm")}>
          <Table label="False alarms" columns={FALSE_ALARM_COLUMNS} rows={alarms.rows.slice(0, MOST_ROWS)} />
        </Panel>
      )}
    </>
  );
}
