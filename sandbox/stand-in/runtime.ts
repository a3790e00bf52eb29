import { CONTROLLER, type FleetRuntime, GIT_CONTROLLER } from "../fleet/layout";
import { ControlLoop } from "../kubernetes/control-loop";
import type { ControlPlane } from "../kubernetes/control-plane";
import { installCrds } from "../kubernetes/crds";
import { startAgent } from "./agent";
import { applyRepo } from "./apply";
import { startController } from "./controller";
import { STAND_IN_CRDS } from "./crds";
import { installPostRenderer } from "./post-render";

/** Makes the API calls that Fleet's programs make. It shares no logic with the product, so the two can disagree. */
export function standInFleet(management: ControlPlane): FleetRuntime {
  const { workspace } = management.host;
  const newLoop = (name: string) => workspace.own(new ControlLoop(workspace.logger(name)));
  installPostRenderer(workspace);
  return {
    kind: "stand-in",
    installCrds: () => installCrds(management.client, STAND_IN_CRDS, workspace.signal),
    async startController() {
      const loop = newLoop("fleet-controller");
      startController(loop, management.clientFor(CONTROLLER), management.clientFor(GIT_CONTROLLER));
      return loop;
    },
    async startAgent(member) {
      const loop = newLoop(`${member.name}-agent`);
      startAgent(loop, member, management.clientFor(member.agentUpstream));
      return loop;
    },
    async apply(repo, identity) {
      const client = management.clientFor(identity);
      await applyRepo(client, repo).finally(() => client.close());
    },
  };
}
