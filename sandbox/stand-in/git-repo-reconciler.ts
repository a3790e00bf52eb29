import { GIT_REPOS } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { type Address, isTerminating } from "@/lib/kube/object";
import { NAMESPACES } from "@/lib/kube/resources";
import { remove } from "../kubernetes/objects";
import { bundlesOfRepo } from "./apply";
import { addFinalizer, dropFinalizer, finalizerOf, hasFinalizer } from "./finalizers";
import { BUNDLE_TYPE } from "./types";

const FINALIZER = finalizerOf("gitrepo");
const SPARED_NAMESPACES = /^(default|kube-.*|fleet-local|fleet-default|cattle-fleet(-clusters)?-system)$/;

export async function reconcileGitRepo(client: KubeClient, address: Address) {
  const repo = await client.find(GIT_REPOS, address);
  if (!repo) return;
  if (!isTerminating(repo)) return addFinalizer(client, GIT_REPOS, repo, FINALIZER);
  if (!hasFinalizer(repo, FINALIZER)) return;

  const bundles = await bundlesOfRepo(client, address.namespace, address.name);
  for (const bundle of bundles) if (!isTerminating(bundle)) await remove(client, BUNDLE_TYPE, bundle.metadata);
  if (bundles.length) throw new Error("waiting for its bundles to go");

  const { deleteNamespace, keepResources, targetNamespace: name } = repo.spec ?? {};
  // On the management cluster, although the releases were downstream: that is what Fleet does.
  if (deleteNamespace && !keepResources && name && !SPARED_NAMESPACES.test(name))
    await remove(client, NAMESPACES, { name });
  await dropFinalizer(client, GIT_REPOS, repo, FINALIZER);
}
