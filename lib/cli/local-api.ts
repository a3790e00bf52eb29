import { setTimeout as sleep } from "node:timers/promises";
import { GATE_WATCHES, recordsIn } from "@/lib/cluster/gate-records";
import { type LiveChoice, openLive } from "@/lib/cluster/open";
import type { Source } from "@/lib/cluster/source";
import { whoAmI } from "@/lib/kube/identity";
import { owner } from "@/lib/policy/visitor";
import { apiOf } from "@/lib/server/api/serve";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { overruledPasses, takingBackOverruledPasses } from "@/lib/server/dashboard/decisions/unreached-guards";
import { FleetMonitor } from "@/lib/server/dashboard/fleet-monitor";
import { deletionIdOf } from "@/lib/server/dashboard/page-id";
import { type ApiClient, clientOfApi, type ServerChoice, serverIn } from "./api-client";
import { choiceOf } from "./options";
import { printAside } from "./run";

const HURRY_MS = 2_000;
const LOOK_EVERY_MS = 250;
const UNANSWERED = "Not every cluster has answered yet, so what their guards hold may be left out.";

/** For a command that may have to beat a count-down. `id` is that of the hold which it is about. */
interface Hurry {
  id?: string;
}

/** In a hurry, it leaves the plans to the API, which waits only briefly for them and then calls them unknown. */
export async function untilReady(
  source: Source,
  { guards, deletions, upgrades }: FleetMonitor,
  hurry: Hurry | undefined,
  pause: (ms: number) => Promise<unknown> = sleep,
) {
  const answered = source.connected().then(() => guards?.settled());
  if (!hurry) return void (await answered.then(() => Promise.all([deletions.settledItems(), upgrades.settledItems()])));
  const hasHold = () => [...deletions.items(), ...upgrades.items()].some((item) => deletionIdOf(item) === hurry.id);
  const isAnswered = answered.then(() => true);
  for (let ms = HURRY_MS; !(await Promise.race([isAnswered, pause(ms).then(() => false)])); ms = LOOK_EVERY_MS)
    if (!hurry.id || hasHold()) return printAside(`holdfast: ${UNANSWERED}`);
}

/**
 * Runs `use` on the API of `--server`, or else on that of a dashboard in this process, which acts as the kubeconfig's
 * user and listens nowhere. So a command decides by the same rules either way.
 */
export async function withApi<Result>(
  flags: ServerChoice & LiveChoice & { "cluster-context"?: string[] },
  { isReadOnly, hurry }: { isReadOnly: boolean; hurry?: Hurry },
  use: (api: ApiClient) => Promise<Result>,
): Promise<Result> {
  const server = serverIn(flags);
  if (server) return use(server);
  const live = await openLive(choiceOf(flags), GATE_WATCHES);
  const { source } = live;
  const monitor = new FleetMonitor(source, source, isReadOnly, { scansDrift: false });
  try {
    const [user] = await Promise.all([whoAmI(live), untilReady(source, monitor, hurry)]);
    const dashboard = new Dashboard({ source, name: live.context, live: { source, user } }, monitor);
    const authenticator = { visitorOf: async () => owner(user), routes: [], hasSignIn: false };
    return await use(clientOfApi(apiOf(dashboard, authenticator, monitor)));
  } finally {
    // A dashboard does this each second. The command may end sooner after a block, with no dashboard running.
    if (!isReadOnly && overruledPasses(recordsIn(source), Date.now()).length) {
      await source.connected();
      await takingBackOverruledPasses(source).stop();
    }
    monitor.close();
  }
}
