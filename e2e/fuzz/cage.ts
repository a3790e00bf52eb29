import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import type { Recipe } from "./recipe";

const HEAP_MIB = 1024;
/** Buffers lie outside the heap, and a gzip bomb fills those. */
const RESIDENT_MIB = 1536;
/** Only to end a hang: most inputs take milliseconds. */
const WATCHDOG_SECONDS = Number(process.env.FUZZ_WATCHDOG_SECONDS ?? 120);

export interface Job {
  target: string;
  recipe?: Recipe;
  blowUp?: string;
}

export interface Result {
  outcome?: string;
  fault?: string;
  trail?: string[];
}

/** Runs inputs in a child process, so that a crash, a hang or a lack of memory is a result like any other. */
export class Cage {
  /** The names of each target's blow-ups. */
  blowUps: Record<string, { quick: string[]; slow: string[] }> = {};
  private readonly folder = mkdtempSync(join(tmpdir(), "holdfast-fuzz-"));
  private readonly program = join(this.folder, "child.mjs");
  private child?: ChildProcess;
  private said = "";

  async open() {
    symlinkSync(resolve("node_modules"), join(this.folder, "node_modules"));
    await build({
      entryPoints: [join(import.meta.dirname, "child.ts")],
      outfile: this.program,
      bundle: true,
      format: "esm",
      platform: "node",
      packages: "external",
      alias: { "@": resolve() },
      sourcemap: true,
      sourcesContent: false,
    });
    await this.start();
  }

  async run(job: Job): Promise<Result> {
    const child = this.child ?? (await this.start());
    child.send(job);
    const { rss = 0, ...result } = await this.answerOf(child).catch((error) => ({ fault: error.message }));
    if (rss <= RESIDENT_MIB * 1024) return result;
    this.stop();
    return { fault: `It took more than ${RESIDENT_MIB} MiB of memory` };
  }

  close() {
    this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async start() {
    const child = fork(this.program, {
      execArgv: [`--max-old-space-size=${HEAP_MIB}`, "--enable-source-maps"],
      env: { ...process.env, TMPDIR: this.folder },
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.child = child;
    this.said = "";
    child.stderr.on("data", (chunk) => (this.said += chunk));
    this.blowUps = await this.answerOf(child);
    return child;
  }

  private stop() {
    this.child?.kill("SIGKILL");
    this.child = undefined;
  }

  private async answerOf(child: ChildProcess) {
    const answered = new AbortController();
    const watchdog = setTimeout(() => child.kill("SIGKILL"), WATCHDOG_SECONDS * 1000);
    const died = once(child, "close", answered).then(() => {
      this.child = undefined;
      if (child.killed) throw new Error("It hung");
      throw new Error(`It crashed: ${this.said.match(/^.*error.*$/im)?.[0] ?? this.said}`);
    });
    try {
      return (await Promise.race([once(child, "message", answered), died]))[0];
    } finally {
      clearTimeout(watchdog);
      answered.abort();
    }
  }
}
