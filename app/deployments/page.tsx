export { DeploymentsScreen as default } from "@/components/deployments/deployments-screen";

export const metadata = { title: "Deployments" };
