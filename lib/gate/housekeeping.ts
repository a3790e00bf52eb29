import { isFleetObject } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { isWanted } from "@/lib/fleet/targeting";
import { BUNDLE_DEPLOYMENTS, BUNDLE_FINALIZER, BUNDLES, type Bundle } from "@/lib/fleet/types";
import { ignoring } from "@/lib/kube/errors";
import { idOf, isTerminating } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { type GateContext, wakeBundle } from "./context";
import { setGatedLabel, ungatedNamespaces } from "./install";
import type { Hold } from "./records";

const FLEET_ASKS_WITHIN_MS = 5_000;

/** While a Bundle is terminating, git cannot create it again. Its finalizer only waits for deployments that are held. */
export const bundlesToLetGo = (fleet: Fleet, held: Map<string, Hold>) =>
  fleet.all(BUNDLES).filter((bundle) => {
    if (!isTerminating(bundle) || !bundle.metadata.finalizers?.includes(BUNDLE_FINALIZER)) return false;
    const deployments = fleet.deploymentsOf(idOf(bundle));
    return deployments.length > 0 && deployments.every(({ metadata }) => held.get(metadata.uid ?? "")?.status.paused);
  });

async function letGo({ client }: GateContext, { metadata }: Bundle) {
  const finalizers = metadata.finalizers?.filter((name) => name !== BUNDLE_FINALIZER);
  await client
    .patch(BUNDLES, metadata, { metadata: { resourceVersion: metadata.resourceVersion, finalizers } })
    .catch(ignoring(404, 409));
}

/** The gate's chores that belong to no single hold. */
export class Housekeeping {
  /** When each unwanted deployment was first seen with no hold; infinite once its Bundle has been woken. */
  private unasked = new Map<string, number>();

  constructor(private readonly context: GateContext) {}

  async run(held: Map<string, Hold>) {
    const { client, source } = this.context;
    const fleet = source.fleet();
    await Promise.all([
      ...bundlesToLetGo(fleet, held).map((bundle) => letGo(this.context, bundle)),
      ...ungatedNamespaces(fleet.all(NAMESPACES), fleet.objects.filter(isFleetObject)).map((name) =>
        setGatedLabel(client, name, "true"),
      ),
      ...[...this.bundlesToAskAgain(fleet, held)].map((bundle) => wakeBundle(this.context, bundle)),
    ]);
  }

  /** Fleet tries only once to delete an untargeted deployment. If the gate was down then, no hold was made. */
  private bundlesToAskAgain(fleet: Fleet, held: Map<string, Hold>) {
    const bundles = new Set<Bundle | undefined>();
    const unasked = new Map<string, number>();
    for (const deployment of fleet.all(BUNDLE_DEPLOYMENTS)) {
      const { uid = "", name } = deployment.metadata;
      if (held.has(uid) || isAgentBundle(name) || isTerminating(deployment) || isWanted(fleet, deployment)) continue;
      const since = this.unasked.get(uid) ?? Date.now();
      const isOverdue = Date.now() - since > FLEET_ASKS_WITHIN_MS;
      if (isOverdue) bundles.add(fleet.bundleOf(deployment));
      unasked.set(uid, isOverdue ? Number.POSITIVE_INFINITY : since);
    }
    this.unasked = unasked;
    return bundles;
  }
}
