import { type LiveChoice, openLive } from "@/lib/store/open";
import { Readings } from "@/lib/store/readings";
import { UpgradePlanner } from "@/lib/upgrade/planner";
import { type ServingOptions, serveWebhook } from "@/lib/webhook/server";
import { Admission } from "./admission";
import { HoldStore } from "./hold-store";
import { ADMISSION_PATH, upgradesPath } from "./manifests";
import { Reconciler } from "./reconciler";
import { UpgradeAdmission } from "./upgrades/admission";
import { GATE_WATCHES } from "./watched";

/** The gate never reuses a reading, so this is only how long one stays in memory. */
const READING_LIFETIME_MS = 10_000;

export async function startGate(options: LiveChoice & ServingOptions) {
  const { log = () => {} } = options;
  const { client, source } = await openLive(options, GATE_WATCHES);
  try {
    const deletions = new Admission(client, source);
    const upgrades = new UpgradeAdmission(client, source, log);
    const { url, caPem, close } = await serveWebhook(options, {
      [ADMISSION_PATH]: async (request) => ({ refusal: await deletions.refusal(request) }),
      [upgradesPath(false)]: (request) => upgrades.answer(request, { holdAgents: false }),
      [upgradesPath(true)]: (request) => upgrades.answer(request, { holdAgents: true }),
    });
    const readings = new Readings(source, READING_LIFETIME_MS);
    const planner = new UpgradePlanner(source);
    const reconciler = new Reconciler({ client, source, readings, planner, holds: new HoldStore(client), log });
    return {
      url,
      caPem,
      async stop() {
        close();
        await reconciler.stop();
        source.close();
      },
    };
  } catch (error) {
    source.close();
    throw error;
  }
}
