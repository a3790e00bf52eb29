import type { ReactNode } from "react";
import { urls } from "@/components/shell/navigation/urls";
import { Link } from "./link";
import { Names, type NamesProps } from "./names";
import { clusterName } from "./text/format";

/** Each `id` is a `NAMESPACE/NAME`. A plan for Fleet's own objects is on `management`, which has no page. */
export const ClusterLink = ({ id }: { id: string }) =>
  id === "management" ? (
    id
  ) : (
    <Link className="link" href={urls.cluster(id)} title={id}>
      {clusterName(id)}
    </Link>
  );

export const BundleLink = ({ id }: { id: string }) => (
  <Link className="link" href={urls.bundle(id)} title={id}>
    {id.split("/").at(-1)}
  </Link>
);

export const ClusterLinks = (props: NamesProps) => <Names {...props} show={(id) => <ClusterLink id={id} />} />;

/** For a plan's `bundle`, which is a bare name. With none, as for Fleet's own objects, the text stays text. */
export function DeploymentLink(props: { bundle?: string; cluster: string; children?: ReactNode }) {
  const { bundle, cluster, children = bundle } = props;
  if (!bundle || !cluster.includes("/")) return children;
  return (
    <Link className="link" href={urls.deployment(`${cluster.split("/")[0]}/${bundle}`, cluster)}>
      {children}
    </Link>
  );
}

/** For a release's bare name, which may stand for one on many clusters. A title such as "Cluster prod-2" stays text. */
export const ReleaseLink = ({ name, cluster }: { name: string; cluster?: string }) =>
  name.includes(" ") ? (
    name
  ) : (
    <Link className="link" href={urls.deployments({ q: name, cluster })}>
      {name}
    </Link>
  );

export const ReleaseLinks = (props: NamesProps) => <Names {...props} show={(name) => <ReleaseLink name={name} />} />;
