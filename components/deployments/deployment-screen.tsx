"use client";

import { CircleHelp, CircleX, TriangleAlert } from "lucide-react";
import { get, useSteadyQuery } from "@/components/shell/api/queries";
import { urls, withParams } from "@/components/shell/navigation/urls";
import { Callout } from "@/components/ui/callout";
import { Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { BundleLink, ClusterLink } from "@/components/ui/name-links";
import { Names } from "@/components/ui/names";
import { sentence } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import { DIAGNOSIS_LASTS_MS } from "@/lib/server/views/constants";
import type { DeploymentDetail } from "@/lib/server/views/deployments";
import { DetailFrame, DetailHeader } from "./detail-frame";
import { DiagnosisPanels } from "./diagnosis-panels";
import { DriftPanel } from "./drift-panel";
import { OriginError, originFacts } from "./origin";
import { ObjectsPanel, RevisionsPanel } from "./release-panels";
import { SentencesPanel } from "./sentences-panel";
import { WaitsPanel } from "./waits-panel";

const LIST = { label: "Deployments", href: urls.deployments() };
const WHILE_READING_MS = 1_000;

export function DeploymentScreen({ bundle, cluster }: { bundle: string; cluster: string }) {
  const query = useSteadyQuery<DeploymentDetail>({
    ...get<DeploymentDetail>(withParams("/deployments/detail", { bundle, cluster })),
    // A pod's reason changes with no change in the fleet.
    refetchInterval: ({ state: { data } }) =>
      data?.isReading ? WHILE_READING_MS : Boolean(data?.diagnosis) && DIAGNOSIS_LASTS_MS,
  });
  const elsewhere = (
    <p>
      See the bundle <BundleLink id={bundle} />, the cluster <ClusterLink id={cluster} />, or{" "}
      <Link className="link" href={urls.history({ q: `${bundle.split("/").at(-1)} ${cluster}` })}>
        the history
      </Link>
      .
    </p>
  );
  return (
    <DetailFrame what="this deployment" list={LIST} query={query} elsewhere={elsewhere}>
      {(deployment) => (
        <>
          <Header {...deployment} />
          <Reasons {...deployment} />
          <WaitsPanel {...deployment} />
          <DiagnosisPanels {...deployment} />
          <ObjectsPanel {...deployment} />
          <DriftPanel within={{ bundle: deployment.bundle, cluster }} isPartial={Boolean(deployment.unread)} />
          <div className="grid items-start gap-4 lg:grid-cols-2">
            <RevisionsPanel {...deployment} />
            <SentencesPanel title="Why it is on this cluster" sentences={deployment.targeting} />
          </div>
        </>
      )}
    </DetailFrame>
  );
}

function Header({ bundle, cluster, state, origin, chart, release, revisions, dependsOn }: DeploymentDetail) {
  const dependency = (other: string) => (
    <Link className="link" href={urls.deployment(other, cluster)}>
      {other.split("/").at(-1)}
    </Link>
  );
  const title = (
    <>
      <BundleLink id={bundle} /> on <ClusterLink id={cluster} />
    </>
  );
  return (
    <DetailHeader state={state} title={title}>
      <Facts
        facts={{
          Chart: chart,
          Release: revisions.length ? (
            <Link className="link" href={urls.releaseValues({ id: `${cluster}/${release}` })}>
              {release}
            </Link>
          ) : (
            release
          ),
          ...originFacts(origin),
          "Depends on": dependsOn.length > 0 && <Names names={dependsOn} most={5} show={dependency} />,
        }}
      />
    </DetailHeader>
  );
}

function Reasons({ error, reason, origin, unread }: DeploymentDetail) {
  return (
    <>
      {error && (
        <Callout tone="danger" icon={CircleX} title={error.text}>
          {error.message && <p className="font-mono text-xs">{error.message}</p>}
          <p className="text-xs">
            {error.at && (
              <>
                Reported <Time at={error.at} />.{" "}
              </>
            )}
            {(error.isCut || !error.message) &&
              "Holdfast cannot know every secret that this error could quote, so it shows only words that are known to be public."}
          </p>
        </Callout>
      )}
      {reason && (
        <Callout tone="warning" icon={TriangleAlert}>
          <p className="font-medium">{reason}</p>
        </Callout>
      )}
      <OriginError {...origin} />
      {unread && (
        <Callout tone="unknown" icon={CircleHelp}>
          <p>{sentence(unread)} What this page shows is what Fleet reports.</p>
        </Callout>
      )}
    </>
  );
}
