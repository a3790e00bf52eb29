import { BundleScreen } from "@/components/bundles/bundle-screen";
import { DeploymentScreen } from "@/components/deployments/deployment-screen";
import { type PathProps, placeIn } from "@/components/deployments/paths";

export async function generateMetadata({ params }: PathProps) {
  const { bundle, cluster } = placeIn((await params).path);
  const [name, clusterName] = [bundle, cluster].map((id) => id?.split("/").at(-1));
  return { title: clusterName ? `${name} on ${clusterName}` : `Bundle ${name}` };
}

export default async function BundlePage({ params }: PathProps) {
  const { bundle, cluster } = placeIn((await params).path);
  return cluster ? (
    <DeploymentScreen key={`${bundle} ${cluster}`} bundle={bundle} cluster={cluster} />
  ) : (
    <BundleScreen key={bundle} id={bundle} />
  );
}
