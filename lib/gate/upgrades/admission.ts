import jsonPatch from "fast-json-patch";
import { heldUpgrade } from "@/lib/fleet/progress";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { HOLDS, UPGRADE_HOLDS, upgradeHoldName } from "@/lib/holds/records";
import type { KubeClient } from "@/lib/kube/client";
import { messageOf } from "@/lib/kube/errors";
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import type { Source } from "@/lib/store/source";
import type { AdmissionRequest, Answer } from "@/lib/webhook/review";
import { isLive } from "../holds";
import { GATE_NAME } from "../manifests";
import { probeAnswer } from "../probe";
import { holdsUpgrades, upgradeRecordsProblem } from "../watched";
import { admitted } from "./mutation";
import { revisionsOf } from "./standing";

/** Answers writes. It stores nothing but what it puts on the deployment, and holds whatever it cannot check. */
export class UpgradeAdmission {
  constructor(
    private readonly client: KubeClient,
    private readonly source: Source,
    private readonly log: (line: string) => void,
  ) {}

  async answer(request: AdmissionRequest, { holdAgents }: { holdAgents: boolean }): Promise<Answer> {
    const { resource } = request.resource;
    if (resource === HOLDS.plural) return { refusal: probeAnswer(this.source, upgradeRecordsProblem(this.source)) };
    // Values come here only so that they cannot be written while the gate is down.
    if (resource !== BUNDLE_DEPLOYMENTS.plural || !request.object) return {};
    const sent = request.object as BundleDeployment;
    const old = request.oldObject ?? undefined;
    if ((isFleetsOwn(sent) && !holdAgents) || (await this.isLifted())) return {};
    const permit = old && heldUpgrade(old) && sent.spec?.deploymentID ? await this.permitOf(old) : undefined;
    const revisions = old && permit ? revisionsOf(this.source, old) : "";
    return { patch: jsonPatch.compare(sent, admitted({ old, sent, permit, revisions })) };
  }

  /** The watch may be behind an install, so only the API server's own word lifts the gate. */
  private async isLifted() {
    if (holdsUpgrades(this.source)) return false;
    const reads = [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS].map((type) => this.client.find(type, { name: GATE_NAME }));
    return Promise.all(reads).then(
      (configurations) => configurations.includes(undefined),
      () => false,
    );
  }

  private async permitOf({ metadata }: BundleDeployment) {
    try {
      const { status } = (await this.client.find(UPGRADE_HOLDS, { name: upgradeHoldName(metadata.uid) })) ?? {};
      return status?.phase === "Clearing" && isLive(status.clearance, Date.now()) ? status.clearance.permit : undefined;
    } catch (error) {
      this.log(`Held the upgrade of ${metadata.name} for lack of an answer: ${messageOf(error)}`);
      return undefined;
    }
  }
}
