import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Status } from "@/lib/server/views/fleet";
import { until } from "@/sandbox/system/wait";

/** The built program, as its own process. Resolves once it has printed its URL. */
export async function startProgram(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [join("bin", "holdfast.js"), ...args, "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, ...env },
  });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  const url = await new Promise<URL>((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      const printed = / at (https?:\/\/\S+)/.exec(String(chunk))?.[1];
      if (printed) resolve(new URL(printed));
    });
    void exited.then(() => reject(new Error(`holdfast ${args.join(" ")} ended`)));
  });
  return {
    url,
    pid: child.pid as number,
    /** The most memory that it has had resident, as Linux tells it. */
    peakMegabytes: () =>
      (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) * 1024) / 1e6,
    async stop() {
      child.kill("SIGINT");
      await exited;
    },
  };
}

export async function startDashboard(args: string[]) {
  const program = await startProgram(args);
  const headers = {
    authorization: `Bearer ${program.url.searchParams.get("token")}`,
    "content-type": "application/json",
  };
  async function text(path: string, sent?: object) {
    const posting = sent && { method: "POST", body: JSON.stringify(sent) };
    const response = await fetch(new URL(`/api${path}`, program.url), { headers, ...posting });
    const body = await response.text();
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${body}`);
    return body;
  }
  const get = async <T>(path: string) => JSON.parse(await text(path)) as T;

  /** Resolves to how many different figures of progress it gave on the way. */
  async function loaded(deployments: number) {
    const steps = new Set<number>();
    await until("a complete store", async () => {
      const { sync, counts } = await get<Status>("/status");
      if (sync.progress) steps.add(sync.progress.read);
      return sync.state === "live" && counts.deployments === deployments;
    });
    return steps.size;
  }
  return { ...program, text, get, loaded };
}

export type RunningDashboard = Awaited<ReturnType<typeof startDashboard>>;
