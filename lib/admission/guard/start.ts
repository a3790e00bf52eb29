import { WatchedPoints } from "@/lib/cluster/recovery-points";
import { whoAmI } from "@/lib/kube/identity";
import { connect, type KubeconfigChoice } from "@/lib/kube/kubeconfig";
import { endingPoints } from "../recovery/expiry";
import { identityOf } from "../webhook/probe";
import { RECORDS_PATH, refusingAllBut } from "../webhook/records-hook";
import { type ServingOptions, startReplica, telemetryIn } from "../webhook/replica";
import { GuardAdmission } from "./admission";
import { GuardHousekeeping } from "./housekeeping";
import { GUARD_PATH, GUARD_REGISTERED, LENIENT_PATH } from "./manifests";
import { pruningAttempts } from "./retention";

export interface GuardOptions extends KubeconfigChoice, ServingOptions {
  /** Only for the link in a refusal. The guard never calls it. */
  dashboardUrl: string;
}

const NOT_FROM_FLEET = "Fleet deploys with that account, and no bundle may forge an approval.";

export async function startGuard(options: GuardOptions) {
  const telemetry = telemetryIn(options);
  const { log } = telemetry;
  const connection = connect(options);
  const { client } = connection;
  try {
    await identityOf(client);
    const admission = new GuardAdmission(client, options.dashboardUrl.replace(/\/$/, ""), log);
    const replica = await startReplica(options, {
      client,
      telemetry,
      registered: GUARD_REGISTERED,
      answerers: {
        [GUARD_PATH]: async (request) => ({ refusal: await admission.refusal(request, false) }),
        [LENIENT_PATH]: async (request) => ({ refusal: await admission.refusal(request, true) }),
        [RECORDS_PATH]: refusingAllBut(await whoAmI(connection), NOT_FROM_FLEET),
      },
      lead() {
        const points = new WatchedPoints(client);
        return [
          new GuardHousekeeping(client, log),
          pruningAttempts(client, log),
          endingPoints(() => [{ watched: points }], log),
          { stop: async () => points.stop() },
        ];
      },
      // It keeps no copy that could fall behind, so it can answer as soon as it listens.
      whyNotReady: () => undefined,
    });
    return {
      ...replica,
      async stop() {
        await replica.stop();
        client.close();
      },
    };
  } catch (error) {
    client.close();
    throw error;
  }
}
