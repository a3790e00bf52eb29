import { present, unique } from "@/lib/base/collections";
import type { BundleDeployment } from "@/lib/fleet/types";
import type { Resource } from "@/lib/kube/object";
import { PODS } from "@/lib/kube/resources";
import { type PodWithStatus, unreadyText } from "@/lib/plan/unready-pods";
import type { LiveSource } from "./live-source";

const MOST_DEPLOYMENTS = 3;

/** Why these deployments of one cluster are not Ready. With no route there, it has only what the agent names. Never rejects. */
export async function whyUnready(source: LiveSource, cluster: string, deployments: BundleDeployment[]) {
  const unready = deployments.slice(0, MOST_DEPLOYMENTS).flatMap(({ status }) => status?.nonReadyStatus ?? []);
  const client = source.clientOf(cluster);
  const pods = await Promise.all(
    present(unique(unready.map(({ namespace }) => namespace))).map((namespace) =>
      client?.list(PODS as Resource<PodWithStatus>, { namespace }).catch(() => undefined),
    ),
  );
  return unreadyText(unready, present(pods).flat());
}
