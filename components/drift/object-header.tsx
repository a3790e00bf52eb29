import { CircleHelp, Info, TriangleAlert } from "lucide-react";
import { qualifiedName } from "@/components/deletions/plan/effects";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { Command } from "@/components/ui/command";
import { Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { BundleLink, ClusterLink } from "@/components/ui/name-links";
import { Panel } from "@/components/ui/panel";
import { clusterName, sentence } from "@/components/ui/text/format";
import { Time } from "@/components/ui/time";
import type { DriftDetail } from "@/lib/server/views/drift";
import { Marks } from "./drift-columns";
import { DRIFT_LOOKS } from "./looks";

export function ObjectHeader({ drift }: { drift: DriftDetail }) {
  const { state, reason, fleetSays, remarks, snippet, cluster } = drift;
  return (
    <>
      <div className="space-y-1.5 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-2 text-xs text-muted">
          <Badge {...DRIFT_LOOKS[state]} />
          <Marks row={{ ...drift, warns: false }} />
          <span>
            Last read <Time at={drift.checkedAt} />
          </span>
        </div>
        <h1 className="text-2xl font-semibold tracking-tight">
          {drift.kind} {qualifiedName(drift)}
        </h1>
        <p className="max-w-4xl text-[0.9375rem]">{sentence(reason)}</p>
        <p className="max-w-4xl text-muted">{sentence(fleetSays)}</p>
        <Origin drift={drift} />
      </div>
      {!drift.liveKnown && (
        <Callout tone="unknown" icon={CircleHelp} title={`Live values on ${clusterName(cluster)} are unknown`}>
          <p>
            The cluster could not be read. What is shown comes from Fleet's own report, which has only desired values.
          </p>
        </Callout>
      )}
      {remarks.map(({ tone, text }) => (
        <Callout key={text} tone={tone} icon={tone === "warning" ? TriangleAlert : Info}>
          <p>{sentence(text)}</p>
        </Callout>
      ))}
      {snippet && (
        <Panel title="Quiet this alarm" aside="For the bundle's fleet.yaml. The comment says where it goes">
          <div className="px-4 py-3">
            <Command tall label="the snippet for fleet.yaml" text={snippet} />
          </div>
        </Panel>
      )}
    </>
  );
}

function Origin({
  drift: { bundle, release, revision, cluster, apiVersion, isHook, liveKnown },
}: {
  drift: DriftDetail;
}) {
  const name = revision ? `${release}, revision ${revision}` : release;
  const page = isHook ? urls.releaseHooks : urls.releaseValues;
  const link = (
    <Link className="link" href={page({ id: `${cluster}/${release}` })}>
      {name}
    </Link>
  );
  return (
    <Facts
      facts={{
        Bundle: <BundleLink id={bundle} />,
        Cluster: <ClusterLink id={cluster} />,
        Release: release && (liveKnown ? link : name),
        "API version": apiVersion,
      }}
    />
  );
}
