import { acceptancesIn } from "@/lib/analysis/drift-scan/accepted";
import { repeat, type Stoppable } from "@/lib/base/repeat";
import type { Telemetry } from "@/lib/base/telemetry";
import { isRegistered } from "@/lib/cluster/gate-records";
import type { Dashboard } from "../dashboard";
import { measureDrift } from "./metrics";
import { noticesInCluster, noticesInMemory } from "./notice-store";
import { Noticer } from "./noticer";

const TICK_MS = 1_000;
const AFTER_FAILURE_MS = 15_000;

/** What a dashboard does about drift while nobody asks: the metrics, the notices for the gate, and the end of acceptances. */
export function followDrift({ setup, monitor }: Dashboard, { log, registry }: Telemetry): Stoppable {
  const { source, live, isReadOnly } = setup;
  const { driftScan } = monitor;
  const countNews = measureDrift(registry, source, driftScan);
  let acceptances = acceptancesIn(source);
  let current: { isShared: boolean; noticer: Noticer } | undefined;
  let failure: { error: unknown; until: number } | undefined;

  async function notice() {
    if (!live || source.sync().state !== "live") return;
    const isShared = !isReadOnly && isRegistered(source);
    if (current?.isShared !== isShared) {
      current?.noticer.store.close();
      const store = isShared ? noticesInCluster(live.source.client) : noticesInMemory();
      current = { isShared, noticer: new Noticer(source, driftScan, store) };
    }
    countNews(current.noticer.store.all() ?? []);
    await current.noticer.round();
  }

  async function step() {
    // An acceptance runs out with no change that a watch would show.
    if (acceptances !== acceptancesIn(source)) monitor.announce();
    acceptances = acceptancesIn(source);
    if (failure && Date.now() < failure.until) throw failure.error;
    await notice().catch((error) => {
      failure = { error, until: Date.now() + AFTER_FAILURE_MS };
      throw error;
    });
  }

  const following = repeat(TICK_MS, step, (why) => log(`Cannot note new drift for the gate to tell of: ${why}`));
  return { stop: () => following.stop().then(() => current?.noticer.store.close()) };
}
