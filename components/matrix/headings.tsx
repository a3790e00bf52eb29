import { Link } from "@/components/ui/link";
import { BundleLink, ClusterLink } from "@/components/ui/name-links";
import { count, formatNumber } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import { present } from "@/lib/base/collections";
import type { MatrixColumn, MatrixRow } from "@/lib/server/views/matrix";
import { ACCESS_WORDS, isAgents } from "./looks";

export function BundleHeading({ column: { id, usual, clusters, odd } }: { column: MatrixColumn }) {
  const workspace = id.split("/")[0];
  const facts = present([
    !isAgents(id) && workspace !== "fleet-default" && workspace,
    usual && `Usual: ${usual.name} ${usual.version}`,
    odd > 0 && `${formatNumber(odd)} of ${formatNumber(clusters)} odd`,
  ]);
  return <TwoLines below={facts.join(" · ")}>{isAgents(id) ? "Fleet's agent" : <BundleLink id={id} />}</TwoLines>;
}

/** `likeUrl` is the page that lists the clusters of a folded row one by one. */
export function ClusterHeading({ row, likeUrl }: { row: MatrixRow; likeUrl: (cluster: string) => string }) {
  const more = row.clusterCount - row.clusters.length;
  return (
    <TwoLines below={present([ACCESS_WORDS[row.access], row.isAgentAbsent && "Agent absent"]).join(" · ")}>
      {row.clusters.map((id, at) => (
        <span key={id}>
          {at > 0 && ", "}
          <span className="inline-block">
            <ClusterLink id={id} />
          </span>
        </span>
      ))}
      {more > 0 && (
        <>
          {" "}
          <Link className="link font-normal whitespace-nowrap" href={likeUrl(row.id)}>
            and {formatNumber(more)} more
          </Link>
        </>
      )}
    </TwoLines>
  );
}

export function GroupHeading({ label, group }: { label: string; group: NonNullable<MatrixRow["group"]> }) {
  return (
    <>
      {group.value === undefined ? `No label ${label}` : `${label}=${group.value}`}{" "}
      <span className="text-xs font-normal whitespace-nowrap text-muted">
        {count(group.clusters, "cluster")}
        {group.odd > 0 && `, ${formatNumber(group.odd)} odd`}
      </span>
    </>
  );
}
