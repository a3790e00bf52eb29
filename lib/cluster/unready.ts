import { present, unique } from "@/lib/base/collections";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import type { Resource } from "@/lib/kube/object";
import { PODS } from "@/lib/kube/resources";
import { type PodWithStatus, unreadyText } from "@/lib/plan/unready-pods";
import type { LiveSource } from "./live-source";

const MOST_DEPLOYMENTS = 3;

/** Why these deployments of one cluster are not Ready. With no route there, it has only what the agent names. Never rejects. */
export async function whyUnready(source: LiveSource, cluster: string, deployments: BundleDeployment[]) {
  // The store drops the agent's list of what is not Ready.
  const whole = await Promise.all(
    deployments
      .slice(0, MOST_DEPLOYMENTS)
      .map(({ metadata }) => source.find(BUNDLE_DEPLOYMENTS, metadata).catch(() => undefined)),
  );
  const unready = whole.flatMap((one) => one?.status?.nonReadyStatus ?? []);
  const client = source.clientOf(cluster);
  const pods = await Promise.all(
    present(unique(unready.map(({ namespace }) => namespace))).map((namespace) =>
      client?.list(PODS as Resource<PodWithStatus>, { namespace }).catch(() => undefined),
    ),
  );
  return unreadyText(unready, present(pods).flat());
}
