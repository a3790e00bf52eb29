import { ADMIN, ControlPlane } from "@/sandbox/kubernetes/control-plane";
import { makeCredentials } from "@/sandbox/kubernetes/credentials";
import { startEtcd } from "@/sandbox/kubernetes/servers";
import { findPrograms } from "@/sandbox/system/programs";
import { Workspace } from "@/sandbox/system/workspace";

/** The sandbox's etcd and one API server, with no controllers and no Fleet. */
export async function startBareServer() {
  const workspace = new Workspace();
  try {
    const programs = await findPrograms(console.log);
    const [etcdUrl, credentials] = await Promise.all([
      startEtcd(workspace, programs.etcd),
      makeCredentials(workspace, [ADMIN.user]),
    ]);
    const plane = new ControlPlane({ workspace, programs, credentials, etcdUrl }, "bare", await workspace.freePort());
    await plane.startApiServer();
    const read = <T>(path: string) => plane.client.call<T>({ method: "GET", path, action: `get ${path}` });
    return { client: plane.client, read, credentials, workspace };
  } catch (error) {
    await workspace.stop();
    throw error;
  }
}

export type BareServer = Awaited<ReturnType<typeof startBareServer>>;
