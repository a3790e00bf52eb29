import { matchesValues } from "@/lib/fleet/progress";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { SECRETS } from "@/lib/kube/resources";
import { type GateContext, wakeBundle } from "../context";

export const hasItsValues = async ({ client }: GateContext, deployment: BundleDeployment) =>
  matchesValues(deployment, deployment.spec?.valuesHash ? await client.find(SECRETS, deployment.metadata) : undefined);

/**
 * A gate that goes down between Fleet's two writes leaves a deployment and its Secret apart, which Fleet may never mend.
 * With no hash, Fleet writes both again from the Bundle. That is safe only while the deployment is held.
 */
export async function repairValues(context: GateContext, deployment: BundleDeployment) {
  const { uid, resourceVersion, namespace, name } = deployment.metadata;
  await context.client.patch(BUNDLE_DEPLOYMENTS, deployment.metadata, {
    metadata: { uid, resourceVersion },
    spec: { valuesHash: null, waitingForValues: true },
  });
  await wakeBundle(context, context.source.fleet().bundleOf(deployment));
  context.log(
    `Upgrade of ${namespace}/${name}: its values Secret is missing or differs, so Fleet is to write it again`,
  );
}
