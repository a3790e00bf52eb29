import { GATE_WATCHES } from "@/lib/cluster/gate-records";
import { type LiveChoice, openLive } from "@/lib/cluster/open";
import { whoAmI } from "@/lib/kube/identity";
import { owner } from "@/lib/policy/visitor";
import { apiOf } from "@/lib/server/api/serve";
import { Dashboard } from "@/lib/server/dashboard/dashboard";
import { takingBackOverruledPasses } from "@/lib/server/dashboard/decisions/unreached-guards";
import { FleetMonitor } from "@/lib/server/dashboard/fleet-monitor";
import { type ApiClient, clientOfApi, type ServerChoice, serverIn } from "./api-client";
import { choiceOf } from "./options";

/**
 * Runs `use` on the API of `--server`, or else on that of a dashboard in this process, which acts as the kubeconfig's
 * user and listens nowhere. So a command decides by the same rules either way.
 */
export async function withApi<Result>(
  flags: ServerChoice & LiveChoice & { "cluster-context"?: string[] },
  { isReadOnly }: { isReadOnly: boolean },
  use: (api: ApiClient) => Promise<Result>,
): Promise<Result> {
  const server = serverIn(flags);
  if (server) return use(server);
  const live = await openLive(choiceOf(flags), GATE_WATCHES);
  const { source } = live;
  const monitor = new FleetMonitor(source, source, isReadOnly, { scansDrift: false });
  try {
    const [user] = await Promise.all([whoAmI(live), source.connected()]);
    await monitor.guards?.settled();
    await Promise.all([monitor.deletions.settledItems(), monitor.upgrades.settledItems()]);
    const dashboard = new Dashboard({ source, name: live.context, live: { source, user } }, monitor);
    const authenticator = { visitorOf: async () => owner(user), routes: [], hasSignIn: false };
    return await use(clientOfApi(apiOf(dashboard, authenticator, monitor)));
  } finally {
    // A dashboard does this each second. The command may end sooner after a block, with no dashboard running.
    if (!isReadOnly) await takingBackOverruledPasses(source).stop();
    monitor.close();
  }
}
