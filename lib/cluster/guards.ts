import type { Attempt } from "@/lib/holds/guard-records";
import { ATTEMPTS } from "@/lib/holds/records";
import { RECOVERY_POINTS } from "@/lib/holds/recovery-points";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { Mirror } from "@/lib/kube/watch";
import type { LiveSource } from "./live-source";
import { RoutedClusters } from "./routed-clusters";

const UNTIL_INSTALLED_MS = 5_000;

export interface SeenAttempt {
  cluster: string;
  attempt: Attempt;
}

/** One cluster. Where no guard is registered, this costs one idle watch. */
class Watched {
  readonly registration;
  attempts?: Mirror<Attempt>;

  constructor(
    readonly client: KubeClient,
    private readonly onChange: () => void,
  ) {
    this.registration = new Mirror(client, VALIDATING_WEBHOOKS, {
      fieldSelector: `metadata.name=${GUARD_NAME}`,
      // A guard of an earlier release honours a pass, and makes no point. Its hooks do not name the kind.
      keep: ({ metadata, webhooks }) => ({
        version: metadata.resourceVersion,
        makesPoints: JSON.stringify(webhooks ?? []).includes(`"${RECOVERY_POINTS.plural}"`),
      }),
      onChange: () => this.follow(),
    });
  }

  get isRegistered() {
    return this.registration.items.size > 0;
  }

  stop() {
    this.registration.stop();
    this.attempts?.stop();
  }

  private follow() {
    const { client, onChange } = this;
    if (this.isRegistered) {
      const options = { keep: (attempt: Attempt) => attempt, onChange, whileAbsentMs: UNTIL_INSTALLED_MS };
      this.attempts ??= new Mirror(client, ATTEMPTS, options);
    } else {
      this.attempts?.stop();
      this.attempts = undefined;
    }
    onChange();
  }
}

/** Follows the guard of each cluster that has a route. */
export class Guards extends RoutedClusters<Watched> {
  constructor(source: LiveSource) {
    super(source, (client, onChange) => new Watched(client, onChange));
  }

  /** Absent until it is known. `version` changes when the registration does. */
  registration(cluster: string) {
    const watched = this.watched.get(cluster);
    if (!watched?.registration.synced) return undefined;
    const [{ version = "", makesPoints = false } = {}] = watched.registration.values();
    return { isRegistered: watched.isRegistered, version, makesPoints };
  }

  /** Why a cluster's attempts may be missing here. */
  problemWith(cluster: string) {
    return this.watched.get(cluster)?.attempts?.failure?.message;
  }

  attempts(): SeenAttempt[] {
    return [...this.watched].flatMap(([cluster, { attempts }]) =>
      (attempts?.values() ?? []).map((attempt) => ({ cluster, attempt })),
    );
  }

  /** Resolves once each cluster has been asked. */
  async settled() {
    this.follow();
    await Promise.all(
      [...this.watched.values()].map((watched) => watched.registration.settled.then(() => watched.attempts?.settled)),
    );
  }
}
