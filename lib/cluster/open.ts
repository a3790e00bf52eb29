import { resolve } from "node:path";
import { InputError } from "@/lib/base/errors";
import type { KubeContext } from "@/lib/base/shell";
import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { CLUSTERS } from "@/lib/fleet/types";
import { type Connection, connect, type KubeconfigChoice } from "@/lib/kube/kubeconfig";
import { readSnapshot } from "@/lib/kube/snapshot-files";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import { LiveSource, type Watched } from "./live-source";
import { snapshotSource } from "./snapshot-source";
import type { Source } from "./source";
import { trimmedDeployment } from "./trimmed-deployment";

export interface LiveChoice extends KubeconfigChoice {
  /** Each as `NAMESPACE/NAME=CONTEXT`. */
  clusterContexts?: string[];
  /** Set when the caller can show a source that is still loading. */
  showsProgress?: boolean;
}

export interface SourceChoice extends LiveChoice {
  snapshot?: string;
}

export interface Live extends Connection {
  source: LiveSource;
  /** The contexts that are known, by cluster. */
  contexts: ReadonlyMap<string, KubeContext>;
}

/** Connects and reads Fleet's objects once. Fails with the reason when that cannot be done. */
export async function openLive(choice: LiveChoice, further: Watched[]): Promise<Live> {
  const connection = connect(choice);
  const { named } = connection;
  const contexts = new Map(named && [MANAGEMENT, LOCAL_CLUSTER].map((cluster) => [cluster, named]));
  const mapped = new Map(
    (choice.clusterContexts ?? []).map((mapping) => {
      const [, cluster, context] = mapping.match(/^([^/=]+\/[^/=]+)=(.+)$/) ?? [];
      if (!cluster)
        throw new InputError(
          `--cluster-context takes NAMESPACE/NAME=CONTEXT, such as fleet-default/edge-1=edge, not "${mapping}".`,
        );
      if (named) contexts.set(cluster, { ...named, name: context ?? "" });
      return [cluster, connect({ kubeconfig: choice.kubeconfig, context }).client];
    }),
  );
  const source = new LiveSource(connection.client, { mapped, further });
  await (choice.showsProgress ? source.opening() : source.opened());
  const { state, message } = source.sync();
  const unknown = [...mapped.keys()].find((cluster) => !source.seen(CLUSTERS, cluster));
  if (state !== "failed" && !unknown) return { ...connection, source, contexts };
  source.close();
  throw new InputError(
    state === "failed" ? message : `--cluster-context names ${unknown}, and Fleet has no such cluster.`,
  );
}

export async function openSource(choice: SourceChoice, further: Watched[]): Promise<{ source: Source; live?: Live }> {
  if (choice.snapshot === undefined) {
    const live = await openLive(choice, further);
    return { source: live.source, live };
  }
  if (choice.kubeconfig || choice.context || choice.clusterContexts?.length) {
    throw new InputError(
      "--snapshot takes the place of a kubeconfig, so it cannot go with --kubeconfig, --context or --cluster-context.",
    );
  }
  return { source: snapshotSource(readSnapshot(resolve(choice.snapshot), trimmedDeployment)) };
}
