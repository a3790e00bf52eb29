import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "@/lib/base/errors";
import { LABEL } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { CONFIG_MAPS, LEASES, SECRETS } from "@/lib/kube/resources";
import type { ControlPlane } from "../kubernetes/control-plane";
import { installCrds } from "../kubernetes/crds";
import { ensure, parseObjects, remove } from "../kubernetes/objects";
import {
  CONTROLLER,
  type FleetRuntime,
  GC_BASE_INTERVAL_MS,
  GIT_CONTROLLER,
  type Member,
  type PlacedRepo,
  SYSTEM_NAMESPACE,
} from "./layout";

const SERVER_ENV = {
  CATTLE_ELECTION_LEASE_DURATION: "90s",
  CATTLE_ELECTION_RENEW_DEADLINE: "80s",
  CATTLE_ELECTION_RETRY_PERIOD: "2s",
  // As in Fleet's chart. With one, a slow hook would stall every other release.
  BUNDLEDEPLOYMENT_RECONCILER_WORKERS: "50",
  // Without it, Fleet ignores a Schedule.
  EXPERIMENTAL_SCHEDULES: "true",
  FLEET_HEALTHPROBE_BIND_ADDRESS: "0",
  FLEET_AGENT_METRICS_BIND_ADDRESS: "0",
  FLEET_AGENT_PROBE_BIND_ADDRESS: "0",
  FLEET_AGENT_PPROF_DISABLED: "true",
};

const hasStartedWorkers = (readLog: () => string) => readLog().includes("Starting workers");

export interface RealFleet {
  bin: string;
  crds: string;
}

export function realFleetFromEnv(): RealFleet | undefined {
  const { FLEET_BIN, FLEET_CRDS } = process.env;
  if (!FLEET_BIN && !FLEET_CRDS) return undefined;
  if (!FLEET_BIN || !FLEET_CRDS) throw new InputError("Set both FLEET_BIN and FLEET_CRDS, or neither.");
  const files = [FLEET_CRDS, ...["fleet", "fleetcontroller", "fleetagent"].map((name) => join(FLEET_BIN, name))];
  const missing = files.filter((file) => !existsSync(file));
  if (missing.length) throw new InputError(`Cannot run Fleet's own programs without ${missing.join(", ")}.`);
  return { bin: resolve(FLEET_BIN), crds: FLEET_CRDS };
}

/** A killed leader's successor would otherwise wait for its lease to run out. */
async function dropLeases(client: KubeClient, namespace: string) {
  for (const lease of await client.list(LEASES, { namespace })) await remove(client, LEASES, lease.metadata);
}

async function configureAgent(management: ControlPlane, member: Member) {
  const address = { namespace: member.agentNamespace, name: "fleet-agent" };
  const stringData = {
    clusterName: member.name,
    clusterNamespace: member.workspace,
    kubeconfig: management.kubeconfigText(member.agentUpstream, member.namespace),
  };
  const config = JSON.stringify({ garbageCollectionInterval: `${GC_BASE_INTERVAL_MS}ms` });
  await ensure(member.plane.client, SECRETS, address, { stringData });
  await ensure(member.plane.client, CONFIG_MAPS, address, { data: { config } });
  await dropLeases(member.plane.client, member.agentNamespace);
}

const applyArgs = ({ name, workspace, commit, paths, spec = {} }: PlacedRepo, targetsFile: string) => [
  "apply",
  `--namespace=${workspace}`,
  `--label=${LABEL.repo}=${name}`,
  `--commit=${commit}`,
  `--targets-file=${targetsFile}`,
  `--target-namespace=${spec.targetNamespace ?? ""}`,
  `--keep-resources=${spec.keepResources ?? false}`,
  `--delete-namespace=${spec.deleteNamespace ?? false}`,
  name,
  ...paths,
];

export function realFleet(management: ControlPlane, { bin, crds }: RealFleet): FleetRuntime {
  const { client, host } = management;
  const { workspace } = host;
  const serve = (name: string, program: string, args: string[], KUBECONFIG: string) =>
    workspace.serve(name, { program: join(bin, program), args, env: { ...SERVER_ENV, KUBECONFIG } }, hasStartedWorkers);

  return {
    kind: "real",
    installCrds: () => installCrds(client, parseObjects(readFileSync(crds, "utf8")), workspace.signal),
    async startController() {
      const address = { namespace: SYSTEM_NAMESPACE, name: "fleet-controller" };
      await ensure(client, CONFIG_MAPS, address, { data: { config: "{}" } });
      await dropLeases(client, SYSTEM_NAMESPACE);
      const gitArgs = ["gitjob", "--disable-metrics", "--listen=127.0.0.1:0"];
      const servers = await Promise.all([
        serve("fleet-controller", "fleetcontroller", ["--disable-metrics"], management.kubeconfigFile(CONTROLLER)),
        serve("fleet-gitjob", "fleetcontroller", gitArgs, management.kubeconfigFile(GIT_CONTROLLER)),
      ]);
      return { stop: async () => void (await Promise.all(servers.map((server) => server.stop()))) };
    },
    async startAgent(member) {
      await configureAgent(management, member);
      const args = [`--namespace=${member.agentNamespace}`, "--checkin-interval=30s"];
      return serve(`${member.name}-agent`, "fleetagent", args, member.plane.kubeconfigFile(member.agent));
    },
    async apply(repo, identity) {
      const restrictions = repo.targets.map(({ doNotDeploy: _, ...restriction }) => restriction);
      const targets = JSON.stringify({ targets: repo.targets, targetRestrictions: restrictions });
      const env = { KUBECONFIG: management.kubeconfigFile(identity) };
      await workspace.withTree({ targets }, (folder) =>
        workspace.withTree(repo.files, (cwd) =>
          workspace.run({ program: join(bin, "fleet"), args: applyArgs(repo, join(folder, "targets")), env, cwd }),
        ),
      );
    },
  };
}
