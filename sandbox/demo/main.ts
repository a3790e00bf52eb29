import { once } from "node:events";
import { createServer } from "node:net";
import { InputError } from "@/lib/base/errors";
import { listen } from "@/lib/base/listen";
import type { DemoFlags } from "@/lib/cli/demo";
import { main as runProgram } from "@/lib/cli/main";
import { parsePort, print, untilSignalled } from "@/lib/cli/run";
import { type DashboardOptions, startDashboard } from "@/lib/server/start";
import { MissingProgramsError } from "../system/programs";
import { BEFORE, serveBefore } from "./before";
import { checkKubeconfigTarget, writeKubeconfig } from "./kubeconfig-file";
import { SNAPSHOT_DIR } from "./repos";
import { noticeFor, type Own, owning, stageDemo } from "./stage";
import { BEFORE_LINK, TOUR } from "./tour";

/** The guards' refusals link to the dashboard, so its port is settled before they start. */
async function reservePort(wanted: number, own: Own) {
  const keeper = createServer((socket) => socket.destroy());
  const port = await listen(keeper, "127.0.0.1", wanted);
  own({ stop: () => void keeper.close() });
  return { port, release: () => once(keeper.close(), "close") };
}

async function liveOrRecorded(
  own: Own,
  port: number,
  kubeconfigCopy?: string,
): Promise<DashboardOptions & { notice: string }> {
  try {
    const sandbox = await stageDemo(print, own, `http://127.0.0.1:${port}`);
    if (kubeconfigCopy) writeKubeconfig(sandbox.kubeconfig, kubeconfigCopy);
    return { kubeconfig: sandbox.kubeconfig, notice: noticeFor(sandbox) };
  } catch (error) {
    if (!(error instanceof MissingProgramsError)) throw error;
    if (kubeconfigCopy) print(`${kubeconfigCopy} was not written, because no cluster is running.`);
    const notice = `Demo: this is a read-only recording of a staged upgrade, made with a stand-in for Fleet. ${error.message}`;
    return { snapshot: SNAPSHOT_DIR, notice };
  }
}

async function demo(values: DemoFlags, own: Own) {
  const kubeconfigCopy = values["write-kubeconfig"];
  if (values.before && kubeconfigCopy) throw new InputError("--before opens a recording, which has no kubeconfig.");
  const { port, release } = await reservePort(parsePort(values.port), own);
  if (kubeconfigCopy) checkKubeconfigTarget(kubeconfigCopy);

  const [options, beforeUrl] = values.before
    ? [BEFORE]
    : await Promise.all([liveOrRecorded(own, port, kubeconfigCopy), serveBefore(own)]);
  const link = beforeUrl ? ` [${BEFORE_LINK}](${beforeUrl})` : "";
  await release();
  const dashboard = own(await startDashboard({ ...options, notice: options.notice + link, port }));
  // Until now a signal ends the process at once, and the sandbox clears up after itself.
  const signalled = untilSignalled();
  const introduction = values.before ? options.notice : `${options.notice}\n\n${TOUR}`;
  print(`\n${introduction}\n\nHoldfast is at ${dashboard.url}\nPress Ctrl-C to stop.`);
  await signalled;
}

export const main = (args: string[]) =>
  runProgram(args, async (flags) => {
    await owning((own) => demo(flags, own));
    return 0;
  });
