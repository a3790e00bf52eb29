import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parsePort, print, runCommand, untilSignalled } from "@/lib/cli/run";
import { type DashboardOptions, DEFAULT_PORT, startDashboard } from "@/lib/dashboard/start";
import { listen } from "@/lib/listen";
import { MissingProgramsError } from "../system/programs";
import type { Stoppable } from "../types";
import { checkKubeconfigTarget, writeKubeconfig } from "./kubeconfig-file";
import { DEMO_DIR } from "./repos";
import { noticeFor, type Own, stageDemo } from "./stage";

const USAGE = "Usage: holdfast demo [--port N] [--write-kubeconfig F]";
const OPTIONS = {
  port: { type: "string" },
  "write-kubeconfig": { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

async function checkPort(port: number) {
  const probe = createServer();
  await listen(probe, "127.0.0.1", port);
  await once(probe.close(), "close");
}

async function liveOrRecorded(own: Own, kubeconfigCopy?: string): Promise<DashboardOptions & { notice: string }> {
  try {
    const sandbox = await stageDemo(print, own);
    if (kubeconfigCopy) writeKubeconfig(sandbox.kubeconfig, kubeconfigCopy);
    return { kubeconfig: sandbox.kubeconfig, notice: noticeFor(sandbox) };
  } catch (error) {
    if (!(error instanceof MissingProgramsError)) throw error;
    if (kubeconfigCopy) print(`${kubeconfigCopy} was not written, because no cluster is running.`);
    const notice = `Demo: this is a read-only recording of a staged upgrade, made with a stand-in for Fleet. ${error.message}`;
    return { snapshot: join(DEMO_DIR, "snapshot"), notice };
  }
}

async function demo(args: string[], own: Own) {
  const { values } = parseArgs({ args, options: OPTIONS });
  if (values.help) return print(USAGE);
  const port = parsePort(values.port) ?? DEFAULT_PORT;
  const kubeconfigCopy = values["write-kubeconfig"];
  await checkPort(port);
  if (kubeconfigCopy) checkKubeconfigTarget(kubeconfigCopy);

  const options = await liveOrRecorded(own, kubeconfigCopy);
  const dashboard = own(await startDashboard({ ...options, port }));
  // Until now a signal ends the process at once, and the sandbox clears up after itself.
  const signalled = untilSignalled();
  print(`\n${options.notice}\n\nHoldfast is at ${dashboard.url}\nPress Ctrl-C to stop.`);
  await signalled;
}

export const main = (args: string[]) =>
  runCommand(async () => {
    const running: Stoppable[] = [];
    try {
      await demo(args, (thing) => {
        running.unshift(thing);
        return thing;
      });
      return 0;
    } finally {
      for (const thing of running) await thing.stop();
    }
  });
