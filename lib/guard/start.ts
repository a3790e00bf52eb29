import { connect, type KubeconfigChoice } from "@/lib/kube/kubeconfig";
import { identityOf } from "@/lib/webhook/probe";
import { type ServingOptions, serveWebhook } from "@/lib/webhook/server";
import { GuardAdmission } from "./admission";
import { Housekeeping } from "./housekeeping";
import { GUARD_PATH, LENIENT_PATH } from "./manifests";

export interface GuardOptions extends KubeconfigChoice, ServingOptions {
  /** Only for the link in a refusal. The guard never calls it. */
  dashboardUrl: string;
}

export async function startGuard(options: GuardOptions) {
  const { log = () => {} } = options;
  const { client } = connect(options);
  try {
    await identityOf(client);
    const admission = new GuardAdmission(client, options.dashboardUrl.replace(/\/$/, ""), log);
    const { url, caPem, close } = await serveWebhook(options, {
      [GUARD_PATH]: async (request) => ({ refusal: await admission.refusal(request, false) }),
      [LENIENT_PATH]: async (request) => ({ refusal: await admission.refusal(request, true) }),
    });
    const housekeeping = new Housekeeping(client, log);
    return {
      url,
      caPem,
      async stop() {
        close();
        await housekeeping.stop();
        client.close();
      },
    };
  } catch (error) {
    client.close();
    throw error;
  }
}
