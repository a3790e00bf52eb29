"use client";

import { DeploymentList } from "@/components/deployments/deployment-list";
import { DetailFrame, DetailHeader } from "@/components/deployments/detail-frame";
import { DriftPanel } from "@/components/deployments/drift-panel";
import { OriginError, originFacts } from "@/components/deployments/origin";
import { SentencesPanel } from "@/components/deployments/sentences-panel";
import { WaitsPanel } from "@/components/deployments/waits-panel";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { urls, withParams } from "@/components/shell/navigation/urls";
import { Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { BundleLink } from "@/components/ui/name-links";
import { Names } from "@/components/ui/names";
import { StateLinks } from "@/components/ui/status/state-links";
import { count } from "@/components/ui/text/format";
import type { BundleDetail } from "@/lib/server/views/deployments";

const LIST = { label: "Bundles", href: urls.bundles() };
const KEEPING = { off: undefined, requested: "Not yet in effect", deployed: "In effect" };

export function BundleScreen({ id }: { id: string }) {
  const query = useSteadyQuery(get<BundleDetail>(withParams("/bundles/detail", { id })));
  return (
    <DetailFrame what="this bundle" list={LIST} query={query}>
      {(bundle) => (
        <>
          <DetailHeader state={bundle.state} title={bundle.name}>
            {bundle.gone && <p>The Bundle is gone. Its deployments remain.</p>}
            <Facts facts={factsOf(bundle)} />
            <StateLinks states={bundle.states} within={{ bundle: id }} />
          </DetailHeader>
          <OriginError {...bundle.origin} />
          <WaitsPanel {...bundle} />
          <DeploymentList within={{ bundle: id }} />
          {bundle.deployments > 0 && <DriftPanel within={{ bundle: id }} isPartial={bundle.unreadClusters > 0} />}
          <SentencesPanel title="Targets" sentences={bundle.targets} />
        </>
      )}
    </DetailFrame>
  );
}

function factsOf({
  name,
  deployments,
  workspace,
  origin,
  charts,
  unreadClusters,
  dependsOn,
  keepResources,
}: BundleDetail) {
  const deployed = charts.map(({ chart, clusters }) => `${chart} on ${count(clusters, "cluster")}`);
  const ids = new Map(dependsOn.map(({ text, bundle }) => [text, bundle]));
  const dependency = (text: string) => (ids.get(text) ? <BundleLink id={ids.get(text) ?? ""} /> : text);
  return {
    Workspace: workspace,
    ...originFacts(origin),
    Chart: deployed.length > 0 && (
      <>
        <Names names={deployed} />
        {unreadClusters > 0 && `, and ${count(unreadClusters, "cluster")} unread`}
      </>
    ),
    "Depends on": ids.size > 0 && <Names names={[...ids.keys()]} most={5} show={dependency} />,
    keepResources: KEEPING[keepResources],
    Versions: deployments > 0 && (
      <Link className="link" href={urls.matrix({ q: name })}>
        By cluster, with images
      </Link>
    ),
  };
}
