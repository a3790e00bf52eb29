import { oncePer } from "@/lib/base/memo";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { GROUP } from "@/lib/kube/holdfast-group";
import type { KubeObject } from "@/lib/kube/object";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import type { GatePolicies } from "@/lib/policy/policies";
import type { PolicySettings } from "@/lib/policy/terms";
import type { Source } from "./source";

/** On the gate's ValidatingWebhookConfiguration, so that no process can see the gate and not yet see its trial. */
export const TRIAL_MARKS = { since: `${GROUP}/trial-since`, ended: `${GROUP}/trial-ended` };

/** The time in which the gate only observes, whatever the policies say. */
export interface Trial {
  since: string;
  ended?: string;
}

export function trialOf(marked: KubeObject | undefined): Trial | undefined {
  const { [TRIAL_MARKS.since]: since, [TRIAL_MARKS.ended]: ended } = marked?.metadata.annotations ?? {};
  return since && !Number.isNaN(Date.parse(since)) ? { since, ended } : undefined;
}

export const isRunning = (trial: Trial | undefined) => trial !== undefined && trial.ended === undefined;

/** The latest trial of the registered gate, which may have ended. */
export const trialIn = (source: Source) =>
  trialOf(source.all(VALIDATING_WEBHOOKS).find(({ metadata }) => metadata.name === GATE_NAME));

export const isOnTrial = (source: Source) => isRunning(trialIn(source));

const observed = oncePer((terms: PolicySettings): PolicySettings => ({ ...terms, observeOnly: true }));

/** The rest of each policy stays, a fault included, since it says what would have been held. */
export const observing = (policies: GatePolicies): GatePolicies => ({
  ...policies,
  own: new Map([...policies.own].map(([workspace, terms]) => [workspace, observed(terms)])),
  otherwise: observed(policies.otherwise),
  version: `trial ${policies.version}`,
});
