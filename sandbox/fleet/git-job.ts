import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@/lib/base/errors";
import { BUNDLES, GIT_REPOS } from "@/lib/fleet/types";
import { resource } from "@/lib/kube/object";
import { ADMIN, type ControlPlane } from "../kubernetes/control-plane";
import { serviceAccount } from "../kubernetes/credentials";
import { ensure, ensureNamespace, objectOf, patchStatus } from "../kubernetes/objects";
import { until } from "../system/wait";
import type { Repo } from "../types";
import { DEFAULT_WORKSPACE, type FleetRuntime, type PlacedRepo } from "./layout";

const RBAC = "rbac.authorization.k8s.io";
const ROLE_BINDINGS = resource(`${RBAC}/v1`, "RoleBinding", "rolebindings");
const RETRY_LIMIT_MS = 60_000;

/** In v0.3.10 a pruned Bundle was gone at once. Today it has a finalizer, and cannot be written until that goes. */
const TERMINATING = /being deleted/;
/** `fleet apply` reads a Bundle or its Secret before it deletes or updates it, and gives up if it went in between. */
const JUST_GONE = /(bundles\.fleet\.cattle\.io|secrets) \S+ not found|UID in precondition/;

export function gitJobs(management: ControlPlane, runtime: FleetRuntime) {
  const { client, host } = management;

  async function writeGitRepo({ workspace, name, commit, paths, targets, spec }: PlacedRepo) {
    const address = { namespace: workspace, name };
    // Fleet's own controller polls this address, and must not reach the network.
    const source = { repo: `file:///sandbox/${name}.git`, branch: "main" };
    await client.apply(GIT_REPOS, objectOf(GIT_REPOS, address, { spec: { ...source, paths, targets, ...spec } }));
    // That controller rewrites `commit` from `pollingCommit`, and may do so from a stale copy.
    await patchStatus(client, GIT_REPOS, address, { commit, pollingCommit: commit });
  }

  async function authoriseJob({ workspace, name }: PlacedRepo) {
    const identity = { ...ADMIN, impersonate: serviceAccount(workspace, `git-${name}`) };
    const binding = {
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "cluster-admin" },
      subjects: [{ apiGroup: RBAC, kind: "User", name: identity.impersonate }],
    };
    if (await ensure(client, ROLE_BINDINGS, { namespace: workspace, name: `sandbox-git-${name}` }, binding)) {
      const job = management.clientFor(identity);
      await until("the git job's role", () => job.list(BUNDLES, { namespace: workspace }), host.workspace.signal);
    }
    return identity;
  }

  async function prepare(given: Repo) {
    const repo = { ...given, workspace: given.workspace ?? DEFAULT_WORKSPACE };
    await ensureNamespace(client, repo.workspace);
    await writeGitRepo(repo);
    const identity = await authoriseJob(repo);
    return (paths: string[]) => runtime.apply({ ...repo, paths }, identity);
  }

  return {
    async push(repo: Repo) {
      const apply = await prepare(repo);
      await retrying([JUST_GONE], () => apply(repo.paths));
    },
    async pushPruningPerPath(repo: Repo, afterPath?: (path: string) => Promise<unknown>) {
      const apply = await prepare(repo);
      for (const path of repo.paths) {
        await retrying([TERMINATING, JUST_GONE], () => apply([path]));
        await afterPath?.(path);
      }
    },
  };
}

async function retrying(passing: RegExp[], apply: () => Promise<void>) {
  const deadline = Date.now() + RETRY_LIMIT_MS;
  for (;;) {
    try {
      return await apply();
    } catch (error) {
      if (!passing.some((text) => text.test(messageOf(error))) || Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
