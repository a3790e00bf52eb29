import { ClusterLink } from "@/components/ui/name-links";
import { Names } from "@/components/ui/names";

/** The bundle may not exist yet, so only the cluster has a page. */
export function Installs({ installs }: { installs: { bundle: string; cluster: string }[] }) {
  const show = (name: string) => {
    const [bundle, cluster = ""] = name.split(" ");
    return (
      <>
        {bundle} on <ClusterLink id={cluster} />
      </>
    );
  };
  return <Names names={installs.map(({ bundle, cluster }) => `${bundle} ${cluster}`)} most={5} show={show} />;
}
