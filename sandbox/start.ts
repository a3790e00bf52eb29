import { CONTROLLER, GIT_CONTROLLER, layoutOf } from "./fleet/layout";
import { memberNamed, startFleet } from "./fleet/operate";
import { realFleet, realFleetFromEnv } from "./fleet/real";
import { ControlLoop } from "./kubernetes/control-loop";
import { ADMIN, CONTROLLER_MANAGER, ControlPlane } from "./kubernetes/control-plane";
import { makeCredentials } from "./kubernetes/credentials";
import { startEtcd } from "./kubernetes/servers";
import { startKubelet } from "./node/kubelet";
import { startProvisioner } from "./node/provisioner";
import { standInFleet } from "./stand-in/runtime";
import { findPrograms } from "./system/programs";
import { Workspace } from "./system/workspace";
import type { Sandbox, SandboxOptions } from "./types";

const DEFAULT_FLEET_VERSION = "v0.16.1";
const NODE_USER = { user: "sandbox-node" };

/** Starts real control planes on loopback, with Fleet's own programs if `FLEET_BIN` names them, else a stand-in. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const workspace = new Workspace();
  try {
    return await assemble(workspace, options);
  } catch (error) {
    await workspace.stop();
    throw error;
  }
}

async function assemble(workspace: Workspace, options: SandboxOptions) {
  const { clusters, fleetVersion, ownNamespaces, log = () => {} } = options;
  const real = realFleetFromEnv();
  const programs = await findPrograms(log);
  const layouts = clusters.map(layoutOf);
  const agents = layouts.flatMap(({ agent, agentUpstream }) => [agent, agentUpstream]);
  const users = [ADMIN, CONTROLLER_MANAGER, NODE_USER, CONTROLLER, GIT_CONTROLLER, ...agents].map(({ user }) => user);

  log("Starting etcd and the Kubernetes API servers");
  const [etcdUrl, credentials] = await Promise.all([
    startEtcd(workspace, programs.etcd),
    makeCredentials(workspace, users),
  ]);
  const newPlane = async (name: string) =>
    new ControlPlane({ workspace, programs, credentials, etcdUrl }, name, await workspace.freePort());
  const management = await newPlane("management");
  const members = await Promise.all(
    layouts.map(async (it) => ({ ...it, plane: it.route === "local" ? management : await newPlane(it.name) })),
  );
  const runtime = real ? realFleet(management, real) : standInFleet(management);

  await Promise.all(
    [...new Set([management, ...members.map(({ plane }) => plane)])].map(async (plane) => {
      await plane.startApiServer();
      // Kubernetes' garbage collector would take half a minute to notice CRDs that came after it.
      if (plane === management) await runtime.installCrds();
      await Promise.all([plane.startControllerManager(), startNode(plane, ownNamespaces)]);
    }),
  );

  log(real ? "Starting Fleet" : "Starting the stand-in for Fleet");
  const version = fleetVersion ?? (process.env.FLEET_VERSION || DEFAULT_FLEET_VERSION);
  const fleet = await startFleet(management, members, runtime, version);
  const contexts = [{ name: "management", plane: management }, ...members].map(({ name, plane }) => ({
    context: name,
    server: plane.server,
  }));

  return {
    fleetKind: runtime.kind,
    dir: workspace.dir,
    kubeconfig: workspace.write("kubeconfig", credentials.kubeconfig(ADMIN, contexts)),
    programs: { helm: programs.helm, kubectl: programs.kubectl },
    management: management.handle(),
    cluster(name: string) {
      const { plane, namespace } = memberNamed(members, name);
      return { ...plane.handle(), namespace };
    },
    fleet,
    stop: () => workspace.stop(),
  };
}

async function startNode(plane: ControlPlane, ownNamespaces?: string[]) {
  const { workspace } = plane.host;
  const loop = workspace.own(new ControlLoop(workspace.logger(`${plane.name}-node`), ownNamespaces));
  const client = plane.clientFor(NODE_USER);
  await Promise.all([startKubelet(client, loop), startProvisioner(client, loop)]);
}
