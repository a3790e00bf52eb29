import { installGate, namespacesToLabel } from "@/lib/admission/gate/install";
import {
  GATE_CRDS,
  GATED_LABEL,
  gateConfiguration,
  LIFT_COMMAND,
  upgradesConfiguration,
} from "@/lib/admission/gate/manifests";
import { startGate } from "@/lib/admission/gate/start";
import { changeTrial, marksOf, readTrial, type TrialStep, trialAfter } from "@/lib/admission/gate/trial";
import { RECOVERY_CRDS } from "@/lib/admission/recovery/manifests";
import { counted, present, someOf } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { nowText } from "@/lib/base/time";
import { isRunning, type Trial } from "@/lib/cluster/trial";
import { deferralOf } from "@/lib/holds/phases";
import { HOLDS, isOpen, UPGRADE_HOLDS } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import type { KubeClient } from "@/lib/kube/client";
import { ignoring } from "@/lib/kube/errors";
import { connect } from "@/lib/kube/kubeconfig";
import type { KubeObject, Resource } from "@/lib/kube/object";
import { GATE_POLICIES } from "@/lib/policy/records";
import { termsOf } from "@/lib/policy/terms";
import { commandGroup, defineCommand, type Flags, repeatedFlag, switchFlag, valueFlag } from "./command";
import { removeCommand } from "./gate-remove";
import { aimedAt, choiceOf, KUBECONFIG_OPTIONS, LIVE_OPTIONS } from "./options";
import { REPORTING_OPTIONS, reportingOf } from "./reporting";
import { print } from "./run";
import { addressIn, servingOf, servingOptions, untilStopped } from "./webhook";
import { asYaml, installing, installOptions } from "./webhook-install";

const SERVE_OPTIONS = { ...LIVE_OPTIONS, ...servingOptions("gate", 4681), ...REPORTING_OPTIONS };

const INSTALL_OPTIONS = {
  ...KUBECONFIG_OPTIONS,
  ...installOptions("gate"),
  "hold-agents": switchFlag("Also hold the upgrades of Fleet's agents"),
  "own-bundle": valueFlag("The Bundle NAMESPACE/NAME that deploys the gate, whose upgrades are never held"),
  trust: repeatedFlag("A service account NAMESPACE/NAME that may write Holdfast's records"),
  observe: switchFlag("Begin a trial: let every change through, and record what would have been held"),
  enforce: switchFlag("End a trial. With neither this nor --observe, a trial goes on"),
};

async function serve(values: Flags<typeof SERVE_OPTIONS>) {
  const serving = servingOf("gate", values);
  const gate = await startGate({ ...choiceOf(values), ...serving, reporting: reportingOf(values, process.env) });
  return untilStopped("gate", gate, serving);
}

/** Flags are repeated at every upgrade and after a lift, which must not undo `gate enforce`. */
function trialStepOf({ observe, enforce }: Flags<typeof INSTALL_OPTIONS>): TrialStep | undefined {
  if (observe) return "begin-first";
  return enforce ? "end" : undefined;
}

async function whatIsHeld(client: KubeClient, trial: Trial | undefined, there: string) {
  const list = <T extends KubeObject>(type: Resource<T>) => client.list(type).catch(ignoring(403, 404));
  if (isRunning(trial)) {
    const holds = present(await Promise.all([HOLDS, UPGRADE_HOLDS].map(list))).flat();
    const earlier = holds.filter((hold) => isOpen(hold) && hold.status.approvers).length;
    return present([
      `It has been on trial since ${trial?.since}: it lets every new change through, and History > Trial says what it would have held.`,
      earlier > 0 && `What already waited for a decision goes on waiting: ${counted(earlier, "hold")}.`,
      holds.some(({ status }) => deferralOf(status)) && "What waited only for a freeze or a wave goes through now.",
      "Fleet's deletions and upgrades still wait while the gate is down.",
      `To end the trial and start enforcing: holdfast gate enforce ${there}`,
    ]).join("\n");
  }
  const observing = ((await list(GATE_POLICIES)) ?? []).filter((policy) => termsOf(policy).observeOnly);
  const workspaces = present(observing.map(({ metadata }) => metadata.namespace));
  return present([
    "Fleet's deletions and upgrades are now held, also while the gate is down.",
    workspaces.length > 0 && `Nothing new is held in ${someOf(workspaces, 10)}, where the policy has observeOnly.`,
  ]).join("\n");
}

async function install(values: Flags<typeof INSTALL_OPTIONS>) {
  const { "own-bundle": own, trust = [] } = values;
  const choices = {
    holdAgents: values["hold-agents"],
    ownBundle: own === undefined ? undefined : addressIn("--own-bundle", "a Bundle, such as fleet-local/holdfast", own),
    trusted: trust.map((text) => addressIn("--trust", "a service account", text)),
  };
  if (values.observe && values.enforce) throw new InputError("Give either --observe or --enforce.");
  const { client, context, named } = connect(values);
  const there = aimedAt(named);
  const { address, patienceMs, unlessLifted } = await installing("gate", client, values);
  const crds = [...GATE_CRDS, ...RECOVERY_CRDS];
  const validating = gateConfiguration(address, choices);
  const objects = [...crds, validating, upgradesConfiguration(address, choices)];
  const summary = [
    `On ${context} (${client.server}), this creates:`,
    ...objects.map(({ kind, metadata }) => `  ${kind} ${metadata.name}`),
    ...(await namespacesToLabel(client)).map((name) => `  the label ${GATED_LABEL}=true on namespace ${name}`),
  ];
  if (values["dry-run"]) {
    const trial = trialAfter((await readTrial(client)).trial, trialStepOf(values), nowText());
    if (trial) validating.metadata.annotations = marksOf(trial);
    print(asYaml(isRunning(trial) ? [...summary, "The gate is then on trial, and only observes."] : summary, objects));
    return 0;
  }
  await unlessLifted({ name: GATE_NAME, crds }, async () => {
    print(summary.join("\n"));
    const trial = await installGate(client, address, { ...choices, patienceMs, trial: trialStepOf(values) });
    const lines = [
      "The gate is installed, and the API server reaches it.",
      values.observe &&
        !isRunning(trial) &&
        `Its trial was ended, and stays ended. To begin another: holdfast gate observe ${there}`,
      await whatIsHeld(client, trial, there),
      `To lift it in an emergency: ${LIFT_COMMAND} ${there}`,
    ];
    print(present(lines).join("\n"));
  });
  return 0;
}

async function enforce(values: Flags<typeof KUBECONFIG_OPTIONS>) {
  const { client, context, named } = connect(values);
  const there = aimedAt(named);
  const before = await readTrial(client);
  if (!before.isRegistered)
    throw new InputError(
      `No gate is registered on ${context} (${client.server}). To register one that enforces, run "holdfast gate install --enforce ${there}".`,
    );
  const { trial } = await changeTrial(client, "end");
  print(
    `On ${context} (${client.server}), ${isRunning(before.trial) ? "the trial has ended" : "no trial is running"}.`,
  );
  print(await whatIsHeld(client, trial, there));
  return 0;
}

async function observe(values: Flags<typeof KUBECONFIG_OPTIONS>) {
  const { client, context, named } = connect(values);
  const there = aimedAt(named);
  if (!(await readTrial(client)).isRegistered)
    throw new InputError(
      `No gate is registered on ${context} (${client.server}). Run "holdfast gate install ${there}" first.`,
    );
  const { trial } = await changeTrial(client, "begin");
  print(`The gate on ${context} (${client.server}) only observes.\n${await whatIsHeld(client, trial, there)}`);
  return 0;
}

export const gate = commandGroup("gate", "Hold Fleet's deletions and upgrades on the management cluster", [
  defineCommand({
    name: "serve",
    summary: "Run the gate",
    flags: SERVE_OPTIONS,
    details: "It sends notifications to HOLDFAST_SLACK_URL and HOLDFAST_WEBHOOK_URL.",
    run: serve,
  }),
  defineCommand({
    name: "install",
    summary: "Register the gate, once the API server reaches it",
    flags: INSTALL_OPTIONS,
    run: install,
  }),
  defineCommand({
    name: "observe",
    summary: "Begin a trial on a gate that is installed, so that it holds nothing new",
    flags: KUBECONFIG_OPTIONS,
    run: observe,
  }),
  defineCommand({
    name: "enforce",
    summary: "End a trial, so that the gate enforces the policies",
    flags: KUBECONFIG_OPTIONS,
    run: enforce,
  }),
  removeCommand,
]);
