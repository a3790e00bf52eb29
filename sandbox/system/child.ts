import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { basename } from "node:path";
import type { Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";

// The kernel closes descriptor 3 however this process ends, SIGKILL included, so no signal handler is needed.
const TETHER = `
exec 5<&0
"$@" <&5 3<&- 5<&- & program=$!
(read -r _ <&3; kill -KILL $program) >/dev/null 2>&1 4<&- & watcher=$!
exec 4<&-
wait $program 2>/dev/null; status=$?
kill $watcher 2>/dev/null; wait 2>/dev/null
exit $status`;

export interface Command {
  program: string;
  args: string[];
  env?: Record<string, string>;
  cwd?: string;
}

export interface Child {
  process: ChildProcess;
  exited: Promise<number | null>;
  kill(): Promise<void>;
}

/** Starts a program that cannot outlive this process. `side` opens a two-way channel on its descriptor 4. */
export function spawnTethered({ program, args, env, cwd }: Command, output: number | "pipe", side = false): Child {
  const stdio: StdioOptions = ["pipe", output, output, "pipe", side ? "pipe" : "ignore"];
  // Detached, or Ctrl-C would kill the tether and leave the program, which a shell starts with SIGINT ignored.
  const child = spawn("/bin/sh", ["-c", TETHER, "tether", program, ...args], {
    stdio,
    cwd,
    env: { ...process.env, ...env },
    detached: true,
  });
  for (const stream of child.stdio) stream?.on("error", () => {});
  const cut = () => child.stdio[3]?.destroy();
  const exited = new Promise<number | null>((resolve) => {
    child.once("exit", resolve).once("error", () => resolve(null));
  }).finally(cut);
  const kill = async () => {
    cut();
    await exited;
  };
  return { process: child, exited, kill };
}

export interface RunOptions {
  stdin?: string;
  signal?: AbortSignal;
  talk?: (descriptor4: Duplex) => void;
}

/** Runs a program to its end and gives what it printed. */
export async function run(command: Command, { stdin, signal, talk }: RunOptions = {}) {
  signal?.throwIfAborted();
  const child = spawnTethered(command, "pipe", Boolean(talk));
  signal?.addEventListener("abort", child.kill);
  child.process.stdin?.end(stdin);
  talk?.(child.process.stdio[4] as Duplex);
  const [status, output, errors] = await Promise.all([
    child.exited,
    text(child.process.stdout as Readable),
    text(child.process.stderr as Readable),
  ]).finally(() => signal?.removeEventListener("abort", child.kill));
  if (status === 0) return output;
  throw new Error(`${basename(command.program)} ${command.args[0]} failed: ${(errors || output).trim()}`);
}
