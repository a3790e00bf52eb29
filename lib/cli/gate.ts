import { installGate, namespacesToLabel, removeGate } from "@/lib/admission/gate/install";
import {
  GATE_CRDS,
  GATED_LABEL,
  gateConfiguration,
  LIFT_COMMAND,
  upgradesConfiguration,
} from "@/lib/admission/gate/manifests";
import { probeGate } from "@/lib/admission/gate/probe";
import { startGate } from "@/lib/admission/gate/start";
import { RECOVERY_CRDS } from "@/lib/admission/recovery/manifests";
import { counted } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { HOLDS, type Hold, isOpen, UPGRADE_HOLDS } from "@/lib/holds/records";
import { GATE_NAME } from "@/lib/holds/webhook-names";
import { ignoring } from "@/lib/kube/errors";
import { connect } from "@/lib/kube/kubeconfig";
import { addressText } from "@/lib/kube/object";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { commandGroup, defineCommand, type Flags, repeatedFlag, switchFlag, valueFlag } from "./command";
import { choiceOf, KUBECONFIG_OPTIONS, LIVE_OPTIONS } from "./options";
import { REPORTING_OPTIONS, reportingOf } from "./reporting";
import { confirmed, print } from "./run";
import { addressIn, servingOf, servingOptions, unrecorded, untilStopped } from "./webhook";
import { asYaml, installing, installOptions, mayNotRemove, pointsLeft, REMOVE_OPTIONS } from "./webhook-install";

const SERVE_OPTIONS = { ...LIVE_OPTIONS, ...servingOptions("gate", 4681), ...REPORTING_OPTIONS };

const INSTALL_OPTIONS = {
  ...KUBECONFIG_OPTIONS,
  ...installOptions("gate"),
  "hold-agents": switchFlag("Also hold the upgrades of Fleet's agents"),
  "own-bundle": valueFlag("The Bundle NAMESPACE/NAME that deploys the gate, whose upgrades are never held"),
  trust: repeatedFlag("A service account NAMESPACE/NAME that may write Holdfast's records"),
};

async function serve(values: Flags<typeof SERVE_OPTIONS>) {
  const serving = servingOf("gate", values);
  const gate = await startGate({ ...choiceOf(values), ...serving, reporting: reportingOf(values, process.env) });
  return untilStopped("gate", gate, serving);
}

async function install(values: Flags<typeof INSTALL_OPTIONS>) {
  const { "own-bundle": own, trust = [] } = values;
  const choices = {
    holdAgents: values["hold-agents"],
    ownBundle: own === undefined ? undefined : addressIn("--own-bundle", "a Bundle, such as fleet-local/holdfast", own),
    trusted: trust.map((text) => addressIn("--trust", "a service account", text)),
  };
  const { client, context } = connect(values);
  const { address, patienceMs, unlessLifted } = await installing("gate", client, values);
  const crds = [...GATE_CRDS, ...RECOVERY_CRDS];
  const objects = [...crds, gateConfiguration(address, choices), upgradesConfiguration(address, choices)];
  const summary = [
    `On ${context} (${client.server}), this creates:`,
    ...objects.map(({ kind, metadata }) => `  ${kind} ${metadata.name}`),
    ...(await namespacesToLabel(client)).map((name) => `  the label ${GATED_LABEL}=true on namespace ${name}`),
  ];
  if (values["dry-run"]) {
    print(asYaml(summary, objects));
    return 0;
  }
  await unlessLifted({ name: GATE_NAME, crds }, async () => {
    print(summary.join("\n"));
    await installGate(client, address, { ...choices, patienceMs });
    print(
      `The gate is installed, and the API server reaches it. Fleet's deletions and upgrades are now held, also while the gate is down.\nTo lift it in an emergency: ${LIFT_COMMAND}`,
    );
  });
  return 0;
}

const holdLine = ({ spec: { target }, status: { plans, cause } }: Hold) =>
  `  ${plans?.titles.length ? `${plans.titles.join(", ")} on ${plans.clusters.join(", ")} [${plans.risk}]` : `${target.kind} ${addressText(target)}`}${cause ? `: ${cause.text}` : ""}`;

async function remove(values: Flags<typeof REMOVE_OPTIONS>) {
  const { client, context } = connect(values);
  if (values["if-allowed"] && (await mayNotRemove(client, GATE_NAME))) return 0;
  const open = async (type: typeof HOLDS) => ((await client.list(type).catch(ignoring(404))) ?? []).filter(isOpen);
  const held = { deletion: await open(HOLDS), upgrade: await open(UPGRADE_HOLDS) };
  const holds = Object.values(held).flat();
  print(
    `On ${context} (${client.server}), this removes ValidatingWebhookConfiguration ${GATE_NAME}, the MutatingWebhookConfiguration of that name and the label ${GATED_LABEL}. The history stays.`,
  );
  for (const [noun, some] of Object.entries(held)) {
    const heading = `Fleet may then carry out ${counted(some.length, `held ${noun}`)} at any moment:`;
    if (some.length) print([heading, ...some.map(holdLine)].join("\n"));
  }
  // Once it is lifted, nothing is held any more.
  const isRegistered = await client.find(VALIDATING_WEBHOOKS, { name: GATE_NAME });
  const isDown = isRegistered && (await probeGate(client, GATE_NAME)).state !== "up";
  if (isDown) print(unrecorded("gate"));
  if (values["dry-run"]) return 0;
  const isHolding = isDown || (isRegistered && holds.length > 0);
  if (isHolding && !values.yes && !(await confirmed('Type "yes" to remove the gate all the same: '))) {
    throw new InputError(
      `The gate was not removed. ${isDown ? "Start it" : "Decide these holds"} first. To release what it holds, pass --yes or lift the gate: ${LIFT_COMMAND}`,
    );
  }
  await removeGate(client);
  print(`The gate is removed. Nothing is being held.\n${pointsLeft("guard")}`);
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
    name: "remove",
    summary: "Unregister the gate. Fleet may then carry out what was held",
    flags: REMOVE_OPTIONS,
    run: remove,
  }),
]);
