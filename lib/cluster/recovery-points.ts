import { LOCAL_CLUSTER } from "@/lib/fleet/fleet";
import { RECOVERY_POINTS, type RecoveryPoint } from "@/lib/holds/recovery-points";
import type { KubeClient } from "@/lib/kube/client";
import { resourceName } from "@/lib/kube/object";
import { CRDS } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import { MANAGEMENT } from "@/lib/plan/management-plan";
import type { LiveSource } from "./live-source";
import { RoutedClusters } from "./routed-clusters";

const UNTIL_SERVED_MS = 1_000;

export interface SeenPoint {
  cluster: string;
  point: RecoveryPoint;
}

/** One cluster's recovery points. Where it has never had one, this costs one idle watch. */
export class WatchedPoints {
  private readonly definition;
  private points?: Mirror<RecoveryPoint>;

  constructor(
    readonly client: KubeClient,
    private readonly onChange: () => void = () => {},
  ) {
    this.definition = new Mirror(client, CRDS, {
      fieldSelector: `metadata.name=${resourceName(RECOVERY_POINTS)}`,
      keep: () => true,
      onChange: () => this.follow(),
    });
  }

  get isDefined() {
    return this.definition.items.size > 0;
  }

  get problem() {
    return (this.definition.failure ?? this.points?.failure)?.message;
  }

  get settled() {
    return this.definition.settled.then(() => this.points?.settled);
  }

  values() {
    return this.points?.values() ?? [];
  }

  stop() {
    this.definition.stop();
    this.points?.stop();
  }

  private follow() {
    const { client, onChange } = this;
    if (this.isDefined) {
      const options = { keep: (point: RecoveryPoint) => point, onChange, whileAbsentMs: UNTIL_SERVED_MS };
      this.points ??= new Mirror(client, RECOVERY_POINTS, options);
    } else {
      this.points?.stop();
      this.points = undefined;
    }
    onChange();
  }
}

/** The recovery points of each cluster that has a route. */
export class RecoveryPoints extends RoutedClusters<WatchedPoints> {
  constructor(source: LiveSource) {
    super(source, (client, onChange) => new WatchedPoints(client, onChange));
  }

  clusters() {
    return [...this.watched];
  }

  all(): SeenPoint[] {
    return [...this.watched].flatMap(([cluster, watched]) => watched.values().map((point) => ({ cluster, point })));
  }

  /** The clusters with a route whose points may be missing here, and why. */
  problems() {
    return [...this.watched].flatMap(([cluster, { problem }]) => (problem ? { cluster, reason: problem } : []));
  }

  /** Resolves once each cluster has been asked. */
  async settled() {
    this.follow();
    await Promise.all([...this.watched.values()].map((watched) => watched.settled));
  }

  /** The management cluster has points also where Fleet has no Cluster for it. */
  protected override clients() {
    const clients = super.clients();
    return clients.get(LOCAL_CLUSTER) ? clients : clients.set(MANAGEMENT, this.source.client);
  }
}
