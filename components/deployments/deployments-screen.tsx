"use client";

import { Page } from "@/components/ui/page";
import { DeploymentList } from "./deployment-list";

export function DeploymentsScreen() {
  return (
    <Page title="Deployments" lead="Each bundle on each of its clusters, and why it is not Ready.">
      <DeploymentList />
    </Page>
  );
}
