"use client";

import { DeploymentList } from "@/components/deployments/deployment-list";
import { DetailFrame, DetailHeader } from "@/components/deployments/detail-frame";
import { DriftPanel } from "@/components/deployments/drift-panel";
import { WaitsPanel } from "@/components/deployments/waits-panel";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { urls, withParams } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { LostAt } from "@/components/ui/status/lost-at";
import { StateLinks } from "@/components/ui/status/state-links";
import { clusterName, count, sentence } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import type { ClusterDetail } from "@/lib/server/views/deployments";
import { ACCESS_LOOKS, Labels, ROUTE_WORDS } from "./looks";

const LIST = { label: "Clusters", href: urls.clusters() };

export function ClusterScreen({ id }: { id: string }) {
  const query = useSteadyQuery(get<ClusterDetail>(withParams("/clusters/detail", { id })));
  return (
    <DetailFrame what="this cluster" list={LIST} query={query}>
      {(cluster) => (
        <>
          <DetailHeader state={cluster.state} title={clusterName(id)}>
            <ClusterFacts cluster={cluster} />
            <Labels labels={cluster.labels} most={12} />
            <StateLinks states={cluster.states} within={{ cluster: id }} />
          </DetailHeader>
          <WaitsPanel {...cluster} />
          <DeploymentList within={{ cluster: id }} />
          <DriftPanel within={{ cluster: id }} isPartial={cluster.access !== "read"} />
        </>
      )}
    </DetailFrame>
  );
}

function ClusterFacts({ cluster }: { cluster: ClusterDetail }) {
  const { id, workspace, groups, access, route, problem, lostAt, agentLastSeen, unprotectedReleases } = cluster;
  return (
    <>
      {cluster.gone && <p>The Cluster is gone. Its deployments remain.</p>}
      <Facts
        facts={{
          Workspace: workspace,
          Groups: groups.join(", "),
          Agent: cluster.agentVersion,
          "Agent seen": agentLastSeen ? <Time at={agentLastSeen} /> : "Never",
          Access: (
            <>
              <Badge {...ACCESS_LOOKS[access]} /> {ROUTE_WORDS[route]} <LostAt at={lostAt} />
            </>
          ),
          Helm: unprotectedReleases !== undefined && (
            <>
              <Link className="link" href={urls.releases({ cluster: id })}>
                All releases
              </Link>
              , with {count(unprotectedReleases, "release")} of Fleet's without keepResources
            </>
          ),
        }}
      />
      {problem && (
        <p className="text-muted">
          {sentence(problem)} {access !== "read" && "What this page shows is what Fleet reports."}
        </p>
      )}
    </>
  );
}
