import { urls } from "@/components/shell/navigation/urls";
import { Link } from "@/components/ui/link";
import { SearchableList } from "@/components/ui/list/searchable-list";
import type { Column, Filter } from "@/components/ui/list/types";
import { BundleLink, ClusterLink } from "@/components/ui/name-links";
import { STATE_COLUMN, STATE_FILTER } from "@/components/ui/status/deployment-columns";
import { clusterName } from "@/components/ui/text/format";
import { TwoLines } from "@/components/ui/two-lines";
import type { DeploymentRow } from "@/lib/server/views/deployments";

export interface Within {
  bundle?: string;
  cluster?: string;
}

const STATES = STATE_FILTER.options.filter(({ value }) => value !== "Pending Deletion" && value !== "No Targets");
const READINESS = [
  { value: "false", label: "Not ready, in any state" },
  { value: "true", label: "Ready or Paused" },
];
const FILTERS: Filter[] = [
  { ...STATE_FILTER, options: STATES },
  { param: "ready", label: "Readiness", options: READINESS },
];
const ALL_FILTERS = [...FILTERS, { param: "bundle", label: "Bundle" }, { param: "cluster", label: "Cluster" }];

const COLUMNS: Column<DeploymentRow>[] = [
  STATE_COLUMN,
  {
    heading: "Deployment",
    className: "min-w-48",
    cell: ({ bundle, cluster, release }) => (
      <TwoLines below={`Release ${release}`}>
        <Link className="row-link" href={urls.deployment(bundle, cluster)}>
          {bundle.split("/").at(-1)} on {clusterName(cluster)}
        </Link>
      </TwoLines>
    ),
  },
  { heading: "Why", className: "w-2/5 min-w-56 wrap-anywhere", cell: ({ reason }) => reason },
  { heading: "Chart", className: "max-md:hidden", cell: ({ chart }) => chart },
];
const BUNDLE: Column<DeploymentRow> = { heading: "Bundle", cell: ({ bundle }) => <BundleLink id={bundle} /> };
const CLUSTER: Column<DeploymentRow> = { heading: "Cluster", cell: ({ cluster }) => <ClusterLink id={cluster} /> };

/** Of the whole fleet, or `within` one bundle or cluster. */
export function DeploymentList({ within }: { within?: Within }) {
  return (
    <SearchableList
      noun="deployments"
      url={(params) => urls.deployments({ ...params, ...within })}
      columns={[...COLUMNS, ...(within?.bundle ? [] : [BUNDLE]), ...(within?.cluster ? [] : [CLUSTER])]}
      filters={within ? FILTERS : ALL_FILTERS}
      empty={{ title: "No deployments", children: "Fleet makes one for each cluster that a bundle targets." }}
    />
  );
}
