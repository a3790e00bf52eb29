import { UpgradePlanner } from "@/lib/analysis/upgrade/planner";
import { GATE_WATCHES, recordsProblem } from "@/lib/cluster/gate-records";
import { type LiveChoice, openLive } from "@/lib/cluster/open";
import { Readings } from "@/lib/cluster/readings";
import { RecoveryPoints } from "@/lib/cluster/recovery-points";
import { upgradesPath } from "@/lib/holds/webhook-names";
import { whoAmI } from "@/lib/kube/identity";
import { type ReportingOptions, startReporting } from "@/lib/reporting/audit/start";
import { endingPoints } from "../recovery/expiry";
import { NOTICE_PATH } from "../webhook/paths";
import { RECORDS_PATH, refusingAllBut } from "../webhook/records-hook";
import { type ServingOptions, startReplica, telemetryIn } from "../webhook/replica";
import { DeletionAdmission } from "./admission";
import { pruningBundleDeletions, recordingBundleDeletions } from "./bundle-deletions";
import { CopyStore } from "./copies/store";
import { ADMISSION_PATH, GATE_REGISTERED } from "./manifests";
import { clustersWithPoints } from "./points";
import { checkingPolicy, POLICY_PATH } from "./policy-check";
import { startReconciling } from "./reconciler";
import { UpgradeAdmission } from "./upgrades/admission";

/** The gate never reuses a reading, so this is only how long one stays in memory. */
const READING_LIFETIME_MS = 10_000;

const ONLY_TRUSTED_ACCOUNTS =
  'A service account may write these records only if you name it with "holdfast gate install --trust", so that no bundle can forge an approval.';

export async function startGate(options: LiveChoice & ServingOptions & { reporting?: ReportingOptions }) {
  const telemetry = telemetryIn(options);
  const { log } = telemetry;
  const live = await openLive(options, GATE_WATCHES);
  const { client, source } = live;
  try {
    const user = await whoAmI(live);
    const deletions = new DeletionAdmission(client, source, { user, log });
    const upgrades = new UpgradeAdmission(client, source, log);
    const readings = new Readings(source, READING_LIFETIME_MS);
    const planner = new UpgradePlanner(source);
    const replica = await startReplica(options, {
      client,
      telemetry,
      registered: GATE_REGISTERED,
      answerers: {
        [ADMISSION_PATH]: async (request) => ({ refusal: await deletions.refusal(request) }),
        [upgradesPath(false)]: (request) => upgrades.answer(request, { holdAgents: false }),
        [upgradesPath(true)]: (request) => upgrades.answer(request, { holdAgents: true }),
        [RECORDS_PATH]: refusingAllBut(user, ONLY_TRUSTED_ACCOUNTS),
        [POLICY_PATH]: checkingPolicy,
        [NOTICE_PATH]: recordingBundleDeletions(client, log),
      },
      lead() {
        const points = new RecoveryPoints(source);
        return [
          startReconciling(
            {
              client,
              source,
              readings,
              planner,
              copies: new CopyStore(client, source),
              log,
            },
            deletions.burst,
          ),
          startReporting({ client, source, points, telemetry }, options.reporting),
          pruningBundleDeletions(client, source, log),
          endingPoints(() => clustersWithPoints(source, points), log),
          { stop: async () => points.close() },
        ];
      },
      whyNotReady: () => (source.sync().state === "live" ? recordsProblem(source) : "Fleet's objects cannot be read"),
    });
    return {
      ...replica,
      async stop() {
        await replica.stop();
        await deletions.finished();
        source.close();
      },
    };
  } catch (error) {
    source.close();
    throw error;
  }
}
