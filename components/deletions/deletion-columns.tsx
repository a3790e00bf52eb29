import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { optionsOf } from "@/components/ui/list/options";
import type { Column } from "@/components/ui/list/types";
import { ClusterLinks, ReleaseLinks } from "@/components/ui/name-links";
import { DELETION_LOOKS, RISK_LOOKS } from "@/components/ui/status/looks";
import { PendingBadges } from "@/components/ui/status/state-badges";
import type { PageSubject } from "@/components/ui/status/subject";
import { capitalise } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { TwoLines } from "@/components/ui/two-lines";
import type { DeletionSummary } from "@/lib/server/views/fleet";
import { describeImpact } from "./plan/impact";
import { unnamedReleases } from "./plan/unnamed-releases";

function Pending({ id, headline, releases, cause, state, subject }: DeletionSummary & { subject: PageSubject }) {
  const others = unnamedReleases({ headline, releases });
  return (
    <>
      <TwoLines below={cause}>
        <Link href={subject.url(id)} className="row-link">
          {headline}
        </Link>
        {others.length > 0 && (
          <span className="text-muted">
            {" "}
            (also <ReleaseLinks names={others} />)
          </span>
        )}
      </TwoLines>
      {state === "not-held" && <p className="text-xs font-medium text-danger">{subject.notHeld}</p>}
    </>
  );
}

export const PENDING_FILTERS = [
  { param: "state", label: "State", options: optionsOf(DELETION_LOOKS) },
  { param: "risk", label: "Risk", options: optionsOf(RISK_LOOKS) },
];

export const columnsOf = (subject: PageSubject): Column<DeletionSummary>[] => [
  {
    heading: "State",
    className: "w-px",
    cell: (row) => (
      <div className="flex flex-col items-start gap-1">
        <PendingBadges deletion={row} />
      </div>
    ),
  },
  {
    heading: capitalise(subject.noun),
    className: "max-w-xl min-w-52",
    cell: (row) => <Pending {...row} subject={subject} />,
  },
  {
    heading: "Clusters",
    className: "min-w-32 sm:max-md:hidden",
    cell: (row) => <ClusterLinks names={row.clusters} total={row.clusterCount} />,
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
