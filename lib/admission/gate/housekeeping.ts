import pLimit from "p-limit";
import { slices } from "@/lib/base/slices";
import { recordsIn } from "@/lib/cluster/gate-records";
import { isFleetObject } from "@/lib/fleet/consequences";
import type { Fleet } from "@/lib/fleet/fleet";
import { isAgentBundle } from "@/lib/fleet/release-name";
import { isWanted } from "@/lib/fleet/targeting";
import { BUNDLE_FINALIZER, BUNDLES, type Bundle, type BundleDeployment } from "@/lib/fleet/types";
import { unwantedDeploymentsOn } from "@/lib/fleet/unwanted";
import { workspaceOf } from "@/lib/fleet/workspaces";
import { freezesInForce } from "@/lib/holds/freezes";
import { openHoldsByUid } from "@/lib/holds/lookups";
import type { Hold } from "@/lib/holds/records";
import { ignoring } from "@/lib/kube/errors";
import type { KubeObject } from "@/lib/kube/object";
import { idOf, isTerminating } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { LABELS_NOTE, labelsToNote } from "@/lib/policy/cluster-labels";
import { usesLabels } from "@/lib/policy/terms";
import type { Burst } from "./burst";
import { type GateContext, wakeBundle } from "./context";
import { isTargetedNow } from "./fresh";
import { setGatedLabel, ungatedNamespaces } from "./install";
import { recordRefusal } from "./refusals";

const FLEET_ASKS_WITHIN_MS = 5_000;
/** Each wait is this many times all those before it. */
const WAIT_GROWTH = 5;
const PARALLEL_WRITES = 8;

/** While a Bundle is terminating, git cannot create it again. Its finalizer only waits for deployments that are held. */
const bundlesToLetGo = (fleet: Fleet, held: Map<string, Hold>) =>
  fleet.all(BUNDLES).filter((bundle) => {
    if (!isTerminating(bundle) || !bundle.metadata.finalizers?.includes(BUNDLE_FINALIZER)) return false;
    const deployments = fleet.deploymentsOf(idOf(bundle));
    return deployments.length > 0 && deployments.every(({ metadata }) => held.get(metadata.uid ?? "")?.status.paused);
  });

const oneOfEachNamespace = (fleet: Fleet) =>
  [...fleet.deployments.byNamespace.values()].flatMap((all) => all.slice(0, 1));

async function letGo({ client }: GateContext, { metadata }: Bundle) {
  const finalizers = metadata.finalizers?.filter((name) => name !== BUNDLE_FINALIZER);
  await client
    .patch(BUNDLES, metadata, { metadata: { resourceVersion: metadata.resourceVersion, finalizers } })
    .catch(ignoring(404, 409));
}

/**
 * A change of one Bundle has every cluster's targeting worked out anew, just when Fleet's requests are about to come.
 * Once they do, this gives up.
 */
async function unwantedWithoutHold(fleet: Fleet, held: Map<string, Hold>, burst: Burst) {
  const isUnheld = (deployment: BundleDeployment) =>
    !held.has(deployment.metadata.uid ?? "") && !isAgentBundle(deployment.metadata.name) && !isTerminating(deployment);
  const unwanted: BundleDeployment[] = [];
  const rest = slices();
  for (const cluster of fleet.clusterIds()) {
    unwanted.push(...unwantedDeploymentsOn(fleet, cluster).filter((one) => isUnheld(one) && !isWanted(fleet, one)));
    await rest();
    if (burst.isUnderWay) return undefined;
  }
  return unwanted;
}

/** A Bundle can come back and go again while its hold is being withdrawn. Fleet's second request then met the old hold. */
async function reopen({ client, source }: GateContext, deployment: BundleDeployment, withdrawn: Hold) {
  if (await isTargetedNow(client, source.fleet(), deployment)) return;
  await recordRefusal(client, withdrawn.spec.target, withdrawn.status.requestedBy);
}

function labelNotes({ source }: GateContext) {
  const [fleet, records] = [source.fleet(), recordsIn(source)];
  const workspaces = [
    ...[...records.policies.own].flatMap(([workspace, terms]) => (usesLabels(terms) ? workspace : [])),
    ...freezesInForce(records, Date.now()).flatMap(({ workspace, clusterSelector }) =>
      clusterSelector ? workspace : [],
    ),
  ];
  const clusters = workspaces.length ? fleet.clusterIds().filter((id) => workspaces.includes(workspaceOf(id))) : [];
  return clusters.flatMap((id) => labelsToNote(fleet, id, Date.now()) ?? []);
}

function noteLabels(
  { client }: GateContext,
  { namespace: { metadata }, note }: { namespace: KubeObject; note: string },
) {
  const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations: { [LABELS_NOTE]: note } } };
  return client.patch(NAMESPACES, metadata, patch).catch(ignoring(404, 409));
}

/** The gate's chores that belong to no open hold. */
export class GateHousekeeping {
  /** When each unwanted deployment was first seen with no hold, and when to wake its Bundle. */
  private unasked = new Map<string, { since: number; next: number }>();

  constructor(
    private readonly context: GateContext,
    private readonly burst: Burst,
  ) {}

  async run(holds: Hold[]) {
    const { context } = this;
    const fleet = context.source.fleet();
    const held = openHoldsByUid(holds);
    const unwanted = await unwantedWithoutHold(fleet, held, this.burst);
    if (!unwanted) return;
    const withdrawn = new Map(
      holds.filter(({ status }) => status.phase === "Withdrawn").map((hold) => [hold.spec.target.uid, hold]),
    );
    const limit = pLimit(PARALLEL_WRITES);
    await Promise.all([
      ...bundlesToLetGo(fleet, held).map((bundle) => limit(letGo, context, bundle)),
      ...ungatedNamespaces(fleet.all(NAMESPACES), [
        ...fleet.others.filter(isFleetObject),
        ...oneOfEachNamespace(fleet),
      ]).map((name) => limit(setGatedLabel, context.client, name, "true")),
      ...unwanted.map((deployment) => {
        const hold = withdrawn.get(deployment.metadata.uid ?? "");
        return hold && limit(reopen, context, deployment, hold);
      }),
      ...labelNotes(context).map((note) => limit(noteLabels, context, note)),
      ...this.bundlesToAskAgain(fleet, unwanted).map((bundle) => limit(wakeBundle, context, bundle)),
    ]);
  }

  /** Fleet tries only once to delete an untargeted deployment. If the gate was down then, or lost the hold, there is none. */
  private bundlesToAskAgain(fleet: Fleet, unwanted: BundleDeployment[]) {
    const now = Date.now();
    const first = { since: now, next: now + FLEET_ASKS_WITHIN_MS };
    const bundles = new Set<Bundle | undefined>();
    const turns = unwanted.map((deployment) => {
      const uid = deployment.metadata.uid ?? "";
      const turn = this.unasked.get(uid) ?? first;
      if (now < turn.next) return [uid, turn] as const;
      bundles.add(fleet.bundleOf(deployment));
      return [uid, { ...turn, next: now + WAIT_GROWTH * (now - turn.since) }] as const;
    });
    this.unasked = new Map(turns);
    return [...bundles];
  }
}
