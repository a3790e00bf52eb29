import jsonPatch from "fast-json-patch";
import { admit } from "@/lib/admission/executor";
import { holdStoreOn } from "@/lib/admission/hold-store";
import type { AdmissionAnswer, AdmissionRequest } from "@/lib/admission/webhook/review";
import { messageOf } from "@/lib/base/errors";
import { holdsUpgrades, upgradeRecordsProblem } from "@/lib/cluster/gate-records";
import type { Source } from "@/lib/cluster/source";
import { heldUpgrade } from "@/lib/fleet/progress";
import { isFleetsOwn } from "@/lib/fleet/release-name";
import { BUNDLE_DEPLOYMENTS, type BundleDeployment } from "@/lib/fleet/types";
import { HOLDS } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { holdNameOfCluster, isKeptBy } from "../detach";
import { probeAnswer } from "../probe";
import { newUpgradeHold } from "../refusals";
import { revisionsOf } from "./deployment-state";
import { deploymentToStore, permitNeeded, undoesKeep } from "./mutation";

/** Answers writes. It holds whatever it cannot check. */
export class UpgradeAdmission {
  constructor(
    private readonly client: KubeClient,
    private readonly source: Source,
    private readonly log: (line: string) => void,
  ) {}

  async answer(request: AdmissionRequest, { holdAgents }: { holdAgents: boolean }): Promise<AdmissionAnswer> {
    const { resource } = request.resource;
    if (resource === HOLDS.plural) return { refusal: probeAnswer(this.source, upgradeRecordsProblem(this.source)) };
    // Values come here only so that they cannot be written while the gate is down.
    if (resource !== BUNDLE_DEPLOYMENTS.plural || !request.object) return {};
    const sent = request.object as BundleDeployment;
    const old = request.oldObject ?? undefined;
    if ((isFleetsOwn(sent) && !holdAgents) || (await this.isLifted())) return {};
    if (old && undoesKeep(old, sent) && (await this.isDetaching(old)))
      return { patch: jsonPatch.compare(sent, { ...sent, spec: old.spec }) };
    const unpermitted = deploymentToStore({ old, sent, revisions: "" });
    const mayPass = old && heldUpgrade(old) && sent.spec?.deploymentID && heldUpgrade(unpermitted);
    const permitted = mayPass && (await this.deploymentIfCleared(old, sent, Boolean(request.dryRun)));
    return { patch: jsonPatch.compare(sent, permitted || unpermitted) };
  }

  /** Unlike any other that is kept, a deployment of a Cluster that is being detached is still one that Fleet writes. */
  private isDetaching(deployment: BundleDeployment) {
    const name = holdNameOfCluster(this.source.fleet(), deployment);
    return this.client.find(HOLDS, { name }).then(
      (hold) => isKeptBy(hold, deployment),
      () => false,
    );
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

  /** The write as it is to be stored, if the hold's clearance is for this very one. */
  private async deploymentIfCleared(old: BundleDeployment, sent: BundleDeployment, isDryRun: boolean) {
    const revisions = revisionsOf(this.source, old);
    const write = { old, sent, revisions };
    const permit = permitNeeded(write);
    try {
      const request = { of: "request", version: old.metadata.resourceVersion, permit } as const;
      return (await admit(holdStoreOn(this.client), newUpgradeHold(old), request, isDryRun))
        ? deploymentToStore({ ...write, permit })
        : undefined;
    } catch (error) {
      this.log(`Held the upgrade of ${old.metadata.name} because the gate could not check it: ${messageOf(error)}`);
      return undefined;
    }
  }
}
