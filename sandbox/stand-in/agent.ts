import { setTimeout as sleep } from "node:timers/promises";
import { present } from "@/lib/base/collections";
import { messageOf } from "@/lib/base/errors";
import { CLUSTERS, LABEL } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { type Address, addressText } from "@/lib/kube/object";
import { SECRETS } from "@/lib/kube/resources";
import { COLLECT_NOW, GC_BASE_INTERVAL_MS, type Member } from "../fleet/layout";
import type { ControlLoop } from "../kubernetes/control-loop";
import { patchStatus, timestamp } from "../kubernetes/objects";
import { differs, intent } from "./changes";
import { Deployer } from "./deployer";
import { copyDownstream } from "./downstream-values";
import { Monitor } from "./monitor";
import { releaseAddress } from "./names";
import { isSameRelease, listRevisions, MARK, revisionId } from "./releases";
import { deployedStatus, failedStatus, hasFailedForGood } from "./status";
import { DEPLOYMENT_TYPE, type Deployment } from "./types";
import { specWithValues } from "./values";

const CHECK_IN_MS = 30_000;
const IDLE_CHECK_MS = 100;
/** Gathers a burst of changes into one look. Fleet waits 5 seconds. */
const DRIFT_DELAY_MS = 300;

export function startAgent(loop: ControlLoop, member: Member, upstream: KubeClient) {
  const client = member.plane.clientFor(member.agent);
  const deployer = new Deployer(member, upstream, client, loop.signal);
  const monitor = new Monitor(loop, client, (name) => drifting.add({ namespace: member.namespace, name }));
  const report = (error: unknown) => loop.log(messageOf(error));
  const awaitingDependencies = new Set<string>();
  let isCollecting = false;

  async function reconcile(address: Address) {
    awaitingDependencies.delete(address.name);
    const stored = await upstream.find(DEPLOYMENT_TYPE, address);
    if (stored?.spec.paused || stored?.spec.offSchedule || stored?.spec.waitingForValues) return;
    if (stored) await converge(stored);
    // Only logged: the garbage collector is the retry.
    else await retireFirstRelease(address.name).catch(report);
    if (!isCollecting)
      repeat(
        async () => collect(),
        () => GC_BASE_INTERVAL_MS * (1 + Math.random()),
      );
    isCollecting = true;
  }

  async function converge(stored: Deployment) {
    const spec = await specWithValues(upstream, stored);
    if (typeof spec === "string") throw new Error(`its options Secret is ${spec}`);
    const deployment = { ...stored, spec };
    const setStatus = (status: object) => patchStatus(upstream, DEPLOYMENT_TYPE, stored.metadata, status);
    const unmet = whyDependenciesAreUnmet(deployment);
    if (unmet) {
      awaitingDependencies.add(stored.metadata.name);
      return void (await setStatus(failedStatus(deployment, unmet).status));
    }
    const isForced = await copyDownstream(upstream, client, deployment);
    if (hasFailedForGood(deployment) && !isForced) return;
    try {
      const revision = await revisionFor(deployment, isForced);
      if (revision) await setStatus(deployedStatus(deployment, revision, await monitor.inspect(deployment, revision)));
    } catch (error) {
      loop.signal.throwIfAborted();
      const { isFinal, status } = failedStatus(deployment, messageOf(error));
      await setStatus(status);
      if (!isFinal) throw error;
    }
  }

  const revisionFor = async (deployment: Deployment, isForced: boolean) =>
    (!isForced && (await installedRevision(deployment))) || deployer.deploy(deployment);

  /** Only ever reports: a change on the cluster makes Fleet neither deploy nor uninstall. */
  async function reportDrift(address: Address) {
    await sleep(DRIFT_DELAY_MS);
    if (queue.isBusy(address)) return drifting.add(address);
    const deployment = deploymentNamed(address.name);
    if (!deployment || deployment.spec.paused || deployment.spec.offSchedule) return;
    const revision = await installedRevision(deployment);
    if (!revision) return;
    const status = deployedStatus(deployment, revision, await monitor.inspect(deployment, revision));
    const metadata = { resourceVersion: deployment.metadata.resourceVersion };
    await upstream.patch(DEPLOYMENT_TYPE, address, { metadata, status }, { subresource: "status" });
  }

  const deploymentNamed = (name = "") => deployments.items.get(addressText({ namespace: member.namespace, name }));

  /** In the words of Fleet's agent, which reports this as an error. */
  function whyDependenciesAreUnmet({ metadata, spec }: Deployment) {
    const names = present((spec.dependsOn ?? []).map(({ name }) => name));
    const missing = names.find((name) => !deploymentNamed(name));
    const workspace = metadata.labels?.[LABEL.bundleNamespace];
    const labels = `${LABEL.bundleName}=${missing},${LABEL.bundleNamespace}=${workspace}`;
    if (missing) return `list bundledeployments: no bundles matching labels ${labels} in namespace ${workspace}`;
    const unready = names.filter((name) => {
      const status = deploymentNamed(name)?.status;
      return !status?.ready || !status.nonModified;
    });
    return unready.length ? `dependent bundle(s) are not ready: [${unready.join(" ")}]` : undefined;
  }

  /** A successor's upgrades trim the history, and once the recorded revision is gone the old chart goes back on. */
  async function installedRevision(deployment: Deployment) {
    const { spec, status } = deployment;
    if (spec.deploymentID !== status?.appliedDeploymentID) return undefined;
    return (await listRevisions(client, releaseAddress(deployment))).find((it) => revisionId(it) === status?.release);
  }

  async function retireFirstRelease(bundle: string) {
    const release = (await deployer.ownedReleases()).find(({ marks }) => marks[MARK.bundle] === bundle);
    if (release) await deployer.retire(release);
  }

  /** As in Fleet, a pass ends at the first orphan or the first error, and pays no heed to `paused`. */
  async function collectGarbage() {
    for (const release of await deployer.ownedReleases()) {
      const name = release.marks[MARK.bundle] ?? "";
      if (queue.isBusy({ namespace: member.namespace, name })) continue;
      const deployment = deploymentNamed(name);
      if (!deployment) return deployer.retire(release);
      if (!isSameRelease(releaseAddress(deployment), release)) await deployer.retire(release);
    }
  }

  /** So that whoever waits for this pass also sees all that the agent was about to deploy or uninstall. */
  async function collectWhenIdle() {
    do await sleep(IDLE_CHECK_MS);
    while (!queue.isIdle() && !loop.signal.aborted);
    if (isCollecting) collect();
  }

  function checkIn() {
    const agent = { namespace: member.agentNamespace, lastSeen: timestamp() };
    return patchStatus(upstream, CLUSTERS, { namespace: member.workspace, name: member.name }, { agent });
  }

  function repeat(work: () => Promise<unknown>, pauseMs: () => number) {
    const forever = async () => {
      while (!loop.signal.aborted) {
        await work().catch(report);
        await sleep(pauseMs(), undefined, { signal: loop.signal }).catch(() => {});
      }
    };
    loop.track(forever());
  }

  const queue = loop.queue(reconcile);
  const drifting = loop.queue(reportDrift);
  const collecting = loop.queue(() => collectGarbage().catch(report));
  const collect = () => collecting.add({ name: "garbage" });
  loop.watch(client, SECRETS, ({ old }) => !old && loop.track(collectWhenIdle()), { labelSelector: COLLECT_NOW });
  const deployments = loop.watch(
    upstream,
    DEPLOYMENT_TYPE,
    (change) => {
      if (differs(change, intent)) queue.add(change.object.metadata);
      for (const name of awaitingDependencies) queue.add({ namespace: member.namespace, name });
    },
    { namespace: member.namespace },
  );
  repeat(checkIn, () => CHECK_IN_MS);
}
