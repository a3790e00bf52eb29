import { urls } from "@/components/shell/navigation/urls";
import { Link } from "./link";
import { clusterName } from "./text/format";

/** Each `id` is a `NAMESPACE/NAME`. */
export const ClusterLink = ({ id }: { id: string }) => (
  <Link className="link" href={urls.cluster(id)} title={id}>
    {clusterName(id)}
  </Link>
);

export const BundleLink = ({ id }: { id: string }) => (
  <Link className="link" href={urls.bundle(id)} title={id}>
    {id.split("/").at(-1)}
  </Link>
);
