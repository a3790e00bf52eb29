import { nowText } from "@/lib/base/time";
import { isRunning, TRIAL_MARKS, type Trial, trialOf } from "@/lib/cluster/trial";
import { HOLDS } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { resourceName } from "@/lib/kube/object";
import { CRDS, VALIDATING_WEBHOOKS } from "@/lib/kube/resources";

/** Begins and ends a trial. A lift deletes the registration with its marks, so one of the gate's CRDs has a copy. */

const COPY = { name: resourceName(HOLDS) };

/** `begin-first` does not follow a trial that was ended. */
export type TrialStep = "begin" | "begin-first" | "end";

export function trialAfter(before: Trial | undefined, step: TrialStep | undefined, now: string): Trial | undefined {
  if (isRunning(before)) return before && step === "end" ? { ...before, ended: now } : before;
  return step === "begin" || (step === "begin-first" && !before) ? { since: now } : before;
}

export const marksOf = ({ since, ended }: Trial): Record<string, string> => ({
  [TRIAL_MARKS.since]: since,
  ...(ended && { [TRIAL_MARKS.ended]: ended }),
});

const marking = (trial: Trial | undefined) => ({
  metadata: { annotations: { [TRIAL_MARKS.since]: null, [TRIAL_MARKS.ended]: null, ...(trial && marksOf(trial)) } },
});

export async function readTrial(client: KubeClient) {
  const registered = await client.find(VALIDATING_WEBHOOKS, { name: GATE_NAME });
  // An account that was set up before there were trials may not read it.
  const marked = registered ?? (await client.find(CRDS, COPY).catch(ignoring(403)));
  return { trial: trialOf(marked), isRegistered: Boolean(registered) };
}

export async function changeTrial(client: KubeClient, step: TrialStep | undefined) {
  const { trial: before, isRegistered } = await readTrial(client);
  const trial = trialAfter(before, step, nowText());
  if (trial !== before) {
    await client.patch(CRDS, COPY, marking(trial));
    if (isRegistered) await client.patch(VALIDATING_WEBHOOKS, { name: GATE_NAME }, marking(trial));
  }
  return { trial, isRegistered };
}

export async function forgetTrial(client: KubeClient) {
  if ((await readTrial(client)).trial) await client.patch(CRDS, COPY, marking(undefined));
}
