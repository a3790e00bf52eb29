import { BUNDLE_DEPLOYMENTS } from "@/lib/fleet/types";
import type { ControlPlane } from "../kubernetes/control-plane";
import { ensureNamespace } from "../kubernetes/objects";
import { until } from "../system/wait";
import type { Sandbox, Stoppable } from "../types";
import { gitJobs } from "./git-job";
import { DEFAULT_WORKSPACE, type FleetRuntime, GC_BASE_INTERVAL_MS, type Member, SYSTEM_NAMESPACE } from "./layout";
import { agentBundleName, registerCluster } from "./register";
import { setAgentVersion, setControllerVersion } from "./versions";

export function memberNamed(members: Member[], name: string) {
  const member = members.find((candidate) => candidate.name === name);
  if (!member) throw new Error(`The sandbox has no cluster named ${name}`);
  return member;
}

/** Registers the clusters and starts Fleet. Resolves once every agent has deployed its own bundle. */
export async function startFleet(
  management: ControlPlane,
  members: Member[],
  runtime: FleetRuntime,
  version: string,
): Promise<Sandbox["fleet"]> {
  const { client } = management;
  const { signal } = management.host.workspace;
  const agents = new Map<string, Stoppable>();
  const setVersion = (next: string) => setControllerVersion(client, next, signal);

  async function startAgent(name: string) {
    if (!agents.has(name)) agents.set(name, await runtime.startAgent(memberNamed(members, name)));
  }

  async function bringUp(member: Member) {
    await setAgentVersion(member, version);
    await startAgent(member.name);
    const own = { namespace: member.namespace, name: agentBundleName(member.name) };
    const hasDeployed = async () => (await client.find(BUNDLE_DEPLOYMENTS, own))?.status?.release;
    await until(`the agent of ${member.name}`, hasDeployed, signal);
  }

  await Promise.all([SYSTEM_NAMESPACE, DEFAULT_WORKSPACE, "fleet-local"].map((name) => ensureNamespace(client, name)));
  await Promise.all(members.map((member) => registerCluster(client, member)));
  let controller = await runtime.startController();
  await Promise.all([setVersion(version), ...members.map(bringUp)]);

  return {
    ...gitJobs(management, runtime),
    setVersion,
    async restartController() {
      await controller.stop();
      controller = await runtime.startController();
    },
    startAgent,
    async stopAgent(name) {
      await agents.get(memberNamed(members, name).name)?.stop();
      agents.delete(name);
    },
    gcIntervalMs: 2 * GC_BASE_INTERVAL_MS,
  };
}
