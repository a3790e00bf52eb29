import type { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import type { LiveSource } from "@/lib/cluster/live-source";
import type { Readings } from "@/lib/cluster/readings";
import { BUNDLES } from "@/lib/fleet/types";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { GROUP } from "@/lib/kube/holdfast-group";
import type { KubeObject } from "@/lib/kube/object";
import type { CopyStore } from "./copies/store";

/** What the gate's background steps work with. */
export interface GateContext {
  client: KubeClient;
  source: LiveSource;
  readings: Readings;
  planner: UpgradePlanner;
  copies: CopyStore;
  /** Aborted when this replica no longer holds the Lease. */
  stopping: AbortSignal;
  log: (line: string) => void;
}

/** Fleet reconciles a Bundle when any of its annotations changes. */
export async function wakeBundle(
  { client }: Pick<GateContext, "client">,
  bundle: Pick<KubeObject, "metadata"> | undefined,
) {
  if (!bundle) return;
  const annotations = { [`${GROUP}/woken`]: new Date().toISOString() };
  await client.patch(BUNDLES, bundle.metadata, { metadata: { annotations } }).catch(ignoring(404));
}
