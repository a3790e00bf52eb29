import { ClusterScreen } from "@/components/clusters/cluster-screen";
import { idIn, type PathProps } from "@/components/deployments/paths";

export async function generateMetadata({ params }: PathProps) {
  return { title: `Cluster ${idIn((await params).path.slice(-1))}` };
}

export default async function ClusterPage({ params }: PathProps) {
  const id = idIn((await params).path);
  return <ClusterScreen key={id} id={id} />;
}
