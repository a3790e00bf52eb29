import { useSearchParams } from "next/navigation";
import { Fragment, type ReactNode } from "react";
import { useRelease } from "@/components/shell/api/drift-queries";
import { hasStatus } from "@/components/shell/api/request";
import { urls } from "@/components/shell/navigation/urls";
import { Badge } from "@/components/ui/badge";
import { Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { Failed } from "@/components/ui/list/failed";
import { Loading } from "@/components/ui/list/loading";
import { BundleLink, ClusterLink } from "@/components/ui/name-links";
import { Tabs } from "@/components/ui/tabs";
import { clusterName } from "@/components/ui/text/format";
import type { ReleaseDetail } from "@/lib/server/views/releases";
import { ORIGIN_LOOKS, statusLook } from "./looks";

const WHAT = "this release";

/** What a release's two tabs have in common. */
export function ReleaseFrame({ children }: { children: (release: ReleaseDetail) => ReactNode }) {
  const params = useSearchParams();
  const id = params.get("id") ?? "";
  const { data: release, error, refetch } = useRelease(id);
  if (error && (!release || hasStatus(error, 404))) {
    return (
      <div className="card">
        <Failed as="h1" what={WHAT} message={error.message} onRetry={refetch} />
      </div>
    );
  }
  if (!release) return <Loading what={WHAT} />;

  const { name, namespace, cluster, status, chart, revision, origin, bundle } = release;
  const kept = { id, revision: params.get("revision"), from: params.get("from") };
  const tabs = [
    { label: "Values", href: urls.releaseValues(kept) },
    { label: "Hooks", href: urls.releaseHooks(kept) },
  ];
  const drift = bundle && (
    <Link className="link" href={urls.drift({ bundle, cluster })}>
      See its drift
    </Link>
  );
  return (
    <div className="space-y-4">
      <div className="space-y-1.5 wrap-anywhere">
        <Badge {...statusLook(status)} />
        <h1 className="text-2xl font-semibold tracking-tight">
          {name} <span className="font-normal text-muted">on {clusterName(cluster)}</span>
        </h1>
        <Facts
          facts={{
            Namespace: namespace,
            Chart: chart,
            Revision: revision,
            Origin: ORIGIN_LOOKS[origin].label,
            Cluster: <ClusterLink id={cluster} />,
            Bundle: bundle && <BundleLink id={bundle} />,
            Drift: drift,
          }}
        />
      </div>
      <Tabs label="Parts of the release" tabs={tabs} />
      <Fragment key={id}>{children(release)}</Fragment>
    </div>
  );
}
