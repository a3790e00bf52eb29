import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { parseArgs } from "node:util";
import { stringify } from "yaml";
import { counted } from "@/lib/collections";
import { certificateFile } from "@/lib/gate/certificate";
import { installGate, namespacesToLabel, removeGate } from "@/lib/gate/install";
import {
  GATE_CRDS,
  GATE_NAME,
  GATED_LABEL,
  type GateAddress,
  gateConfiguration,
  LIFT_COMMAND,
  upgradesConfiguration,
} from "@/lib/gate/manifests";
import { HOLDS, type Hold, isOpen, UPGRADE_HOLDS } from "@/lib/gate/records";
import { startGate } from "@/lib/gate/start";
import { InputError, ignoring } from "@/lib/kube/errors";
import { connect } from "@/lib/kube/kubeconfig";
import { addressText } from "@/lib/kube/object";
import { choiceOf, KUBECONFIG_OPTIONS, LIVE_OPTIONS } from "./options";
import { parsePort, print, untilSignalled } from "./run";

const DEFAULT_PORT = 4681;
const CERT_DIR = { "cert-dir": { type: "string", default: join(homedir(), ".holdfast", "gate") } } as const;

async function serve(args: string[]) {
  const { values } = parseArgs({
    args,
    options: {
      ...LIVE_OPTIONS,
      ...CERT_DIR,
      host: { type: "string", default: "127.0.0.1" },
      port: { type: "string" },
      name: { type: "string", multiple: true },
    },
  });
  const gate = await startGate({
    ...choiceOf(values),
    port: parsePort(values.port) ?? DEFAULT_PORT,
    certDir: values["cert-dir"],
    names: values.name,
    log: (line) => print(`${new Date().toISOString()} ${line}`),
  });
  print(
    `The gate is listening at ${gate.url}\nTo register it: holdfast gate install --url ${gate.url} --ca-file ${certificateFile(values["cert-dir"])}`,
  );
  await untilSignalled();
  await gate.stop();
  return 0;
}

function addressOf({ url, service }: { url?: string; service?: string }, caFile: string): GateAddress {
  if (!url === !service)
    throw new InputError("Say where the API server finds the gate, with either --url or --service.");
  if (!existsSync(caFile))
    throw new InputError(
      `There is no certificate at ${caFile}. Run "holdfast gate serve" first, or name one with --ca-file.`,
    );
  const caPem = readFileSync(caFile, "utf8");
  if (url?.startsWith("https://")) return { url, caPem };
  const [, namespace, name, port = "443"] = service?.match(/^([^/]+)\/([^:]+)(?::(\d+))?$/) ?? [];
  if (namespace && name) return { service: { namespace, name, port: Number(port) }, caPem };
  throw new InputError(
    url ? "--url must begin with https://" : "--service takes NAMESPACE/NAME or NAMESPACE/NAME:PORT.",
  );
}

function bundleAddress(text: string | undefined) {
  if (text === undefined) return undefined;
  const [, namespace, name] = text.trim().match(/^([a-z0-9-]{1,63})\/([a-z0-9.-]{1,63})$/) ?? [];
  if (!namespace || !name)
    throw new InputError("--own-bundle takes the NAMESPACE/NAME of a Bundle, such as fleet-local/holdfast.");
  return { namespace, name };
}

async function install(args: string[]) {
  const { values } = parseArgs({
    args,
    options: {
      ...KUBECONFIG_OPTIONS,
      ...CERT_DIR,
      url: { type: "string" },
      service: { type: "string" },
      "ca-file": { type: "string" },
      "hold-agents": { type: "boolean" },
      "own-bundle": { type: "string" },
      "dry-run": { type: "boolean" },
    },
  });
  const address = addressOf(values, values["ca-file"] ?? certificateFile(values["cert-dir"]));
  const choices = { holdAgents: values["hold-agents"], ownBundle: bundleAddress(values["own-bundle"]) };
  const { client, context } = connect(values);
  const objects = [...GATE_CRDS, gateConfiguration(address), upgradesConfiguration(address, choices)];
  const summary = [
    `On ${context} (${client.server}), this creates:`,
    ...objects.map(({ kind, metadata }) => `  ${kind} ${metadata.name}`),
    ...(await namespacesToLabel(client)).map((name) => `  the label ${GATED_LABEL}=true on namespace ${name}`),
  ];
  if (values["dry-run"]) {
    print(
      [
        summary.map((line) => `# ${line}\n`).join(""),
        ...objects.map((object) => stringify(object, { aliasDuplicateObjects: false })),
      ].join("---\n"),
    );
    return 0;
  }
  print(summary.join("\n"));
  await installGate(client, address, choices);
  print(
    `The gate is installed, and the API server reaches it. Fleet's deletions and upgrades are now held, also while the gate is down.\nTo lift it in an emergency: ${LIFT_COMMAND}`,
  );
  return 0;
}

const holdLine = ({ spec: { target }, status: { plans, cause } }: Hold) =>
  `  ${plans?.titles.length ? `${plans.titles.join(", ")} on ${plans.clusters.join(", ")} [${plans.risk}]` : `${target.kind} ${addressText(target)}`}${cause ? `: ${cause.text}` : ""}`;

async function confirmed(question: string) {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  return (await terminal.question(question).finally(() => terminal.close())).trim() === "yes";
}

async function remove(args: string[]) {
  const { values } = parseArgs({
    args,
    options: { ...KUBECONFIG_OPTIONS, yes: { type: "boolean" }, "dry-run": { type: "boolean" } },
  });
  const { client, context } = connect(values);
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
  if (values["dry-run"]) return 0;
  if (holds.length && !values.yes && !(await confirmed('Type "yes" to remove the gate all the same: '))) {
    throw new InputError("The gate was not removed. Decide these holds first, or pass --yes.");
  }
  await removeGate(client);
  print("The gate is removed. Nothing is being held.");
  return 0;
}

export function gate([action, ...args]: string[]) {
  if (action === "serve") return serve(args);
  if (action === "install") return install(args);
  if (action === "remove") return remove(args);
  throw new InputError("Say what to do with the gate: serve, install or remove. See holdfast --help.");
}
