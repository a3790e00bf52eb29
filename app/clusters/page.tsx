export { ClustersScreen as default } from "@/components/clusters/clusters-screen";

export const metadata = { title: "Clusters" };
