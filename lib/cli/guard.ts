import { installGuard, probeGuard, removeGuard } from "@/lib/admission/guard/install";
import { GUARD_CRDS, guardConfiguration, LIFT_COMMAND, RULES_NAME } from "@/lib/admission/guard/manifests";
import { startGuard } from "@/lib/admission/guard/start";
import { RECOVERY_CRDS } from "@/lib/admission/recovery/manifests";
import { actionOn } from "@/lib/analysis/pending/attempt-plans";
import { counted } from "@/lib/base/collections";
import { InputError } from "@/lib/base/errors";
import { ATTEMPTS, isOpen } from "@/lib/holds/records";
import { GUARD_NAME } from "@/lib/holds/webhook-names";
import { ignoring } from "@/lib/kube/errors";
import { connect } from "@/lib/kube/kubeconfig";
import { VALIDATING_WEBHOOKS } from "@/lib/kube/resources";
import { DEFAULT_PORT as DASHBOARD_PORT } from "@/lib/server/start";
import { commandGroup, defineCommand, type Flags, repeatedFlag, valueFlag } from "./command";
import { guardApprove } from "./guard-approve";
import { aimedAt, KUBECONFIG_OPTIONS } from "./options";
import { confirmed, print } from "./run";
import { namespaceIn, servingOf, servingOptions, unrecorded, untilStopped } from "./webhook";
import { asYaml, installing, installOptions, mayNotRemove, pointsLeft, REMOVE_OPTIONS } from "./webhook-install";

const SERVE_OPTIONS = {
  ...KUBECONFIG_OPTIONS,
  ...servingOptions("guard", 4682),
  "dashboard-url": {
    ...valueFlag("The dashboard's address, which refusals link to"),
    default: `http://127.0.0.1:${DASHBOARD_PORT}`,
  },
};

const INSTALL_OPTIONS = {
  ...KUBECONFIG_OPTIONS,
  ...installOptions("guard"),
  "own-namespace": valueFlag("The guard's namespace, which is never guarded. Default: that of --service"),
  "agent-namespace": repeatedFlag("Another namespace whose service accounts may not write approvals"),
};

async function serve(values: Flags<typeof SERVE_OPTIONS>) {
  const dashboardUrl = values["dashboard-url"];
  // Everyone who is refused reads this, so it may not carry the dashboard's token.
  if (!/^https?:\/\/[^\s?#@]+$/.test(dashboardUrl))
    throw new InputError(
      "--dashboard-url takes an address with no query or password, such as https://holdfast.example.com.",
    );
  const serving = servingOf("guard", values);
  const guard = await startGuard({ ...values, ...serving, dashboardUrl });
  return untilStopped("guard", guard, serving);
}

async function install(values: Flags<typeof INSTALL_OPTIONS>) {
  const { "own-namespace": own, "agent-namespace": agents = [] } = values;
  const ownNamespace = own === undefined ? undefined : namespaceIn("--own-namespace", own);
  const agentNamespaces = agents.map((text) => namespaceIn("--agent-namespace", text));
  const { client, context, named } = connect(values);
  const there = aimedAt(named);
  const { address, patienceMs, unlessLifted } = await installing("guard", client, values);
  const crds = [...GUARD_CRDS, ...RECOVERY_CRDS];
  const objects = [...crds, guardConfiguration(address, ownNamespace, agentNamespaces)];
  const summary = [
    `On ${context} (${client.server}), this creates:`,
    ...objects.map(({ kind, metadata }) => `  ${kind} ${metadata.name}`),
  ];
  if (values["dry-run"]) {
    print(asYaml(summary, objects));
    return 0;
  }
  await unlessLifted({ name: GUARD_NAME, crds }, async () => {
    print(summary.join("\n"));
    await installGuard(client, address, ownNamespace, { agentNamespaces, patienceMs });
    print(
      `The guard is installed, and the API server reaches it. While it is down, no CRD, namespace or bound claim can be deleted.\nTo lift it in an emergency: ${LIFT_COMMAND} ${there}`,
    );
  });
  return 0;
}

async function remove(values: Flags<typeof REMOVE_OPTIONS>) {
  const { client, context, named } = connect(values);
  const there = aimedAt(named);
  if (values["if-allowed"] && (await mayNotRemove(client, GUARD_NAME))) return 0;
  const held = ((await client.list(ATTEMPTS).catch(ignoring(404))) ?? []).filter(isOpen);
  print(
    `On ${context} (${client.server}), this removes the ValidatingWebhookConfigurations ${GUARD_NAME} and ${RULES_NAME}. The policies and the history stay.`,
  );
  if (held.length) {
    const lines = held.map(({ spec, status }) => `  ${actionOn(spec)}, by ${status.requestedBy}: ${status.reason}`);
    print([`${counted(held.length, "refused attempt")} would then succeed at the next try:`, ...lines].join("\n"));
  }
  const isRegistered = await client.find(VALIDATING_WEBHOOKS, { name: GUARD_NAME });
  const isDown = isRegistered && (await probeGuard(client)).state !== "up";
  if (isDown) print(unrecorded("guard"));
  if (values["dry-run"]) return 0;
  const isGuarding = isDown || (isRegistered && held.length > 0);
  if (isGuarding && !values.yes && !(await confirmed('Type "yes" to remove the guard all the same: ')))
    throw new InputError(
      `The guard was not removed. ${isDown ? "Start it" : "Decide these attempts"} first. To let through what it refused, pass --yes or lift the guard: ${LIFT_COMMAND} ${there}`,
    );
  await removeGuard(client);
  print(`The guard is removed.\n${pointsLeft("gate", there)}`);
  return 0;
}

export const guard = commandGroup(
  "guard",
  "Refuse to delete a CRD, namespace or volume that is in use on one cluster",
  [
    defineCommand({ name: "serve", summary: "Run the guard", flags: SERVE_OPTIONS, run: serve }),
    defineCommand({
      name: "install",
      summary: "Register the guard, once the API server reaches it",
      flags: INSTALL_OPTIONS,
      run: install,
    }),
    guardApprove,
    defineCommand({ name: "remove", summary: "Unregister the guard", flags: REMOVE_OPTIONS, run: remove }),
  ],
);
