import { type ExecFileException, execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import type { Files } from "./files";
import { Interrupted, MIB, RenderFailure, type RenderLimits } from "./limits";
import { findProgram, type Program } from "./programs";

// The limit on processor time ends a program that loops, even if this process is killed first.
const CONFINED = 'ulimit -c 0; ulimit -t "$1"; ulimit -d "$2" 2>/dev/null; shift 2; exec "$@"';
const OUT_OF_MEMORY = /^(fatal error|runtime(\/cgo)?): .*(out of memory|cannot allocate|stack|pthread_create|reserve)/m;
const THREADS = 2;
const SEARCH_AGAIN_MS = 60_000;

export interface ProgramRun {
  program: Program;
  args: string[];
  /** All that the program's working folder holds. */
  files: Files;
  stdin?: string;
}

function write(folder: string, files: Files) {
  for (const [name, content] of files) {
    const file = join(folder, name);
    if (!file.startsWith(`${folder}/`)) throw new RenderFailure("A file's name leads out of the bundle", name);
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    } catch (error) {
      throw new Interrupted(`A file could not be written (${(error as NodeJS.ErrnoException).code})`, name);
    }
  }
}

function failureOf(program: Program, error: ExecFileException, said: string, limits: RenderLimits) {
  if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
    return new RenderFailure(`${program} wrote more than the limit of ${limits.outputMib} MiB`);
  if (OUT_OF_MEMORY.test(said))
    return new Interrupted(`${program} needed more than the limit of ${limits.memoryMib} MiB of memory`);
  if (error.killed || error.signal === "SIGXCPU")
    return new Interrupted(`${program} did not finish within the limit of ${limits.seconds} s, and may loop for ever`);
  if (error.code !== 1) return new Interrupted(`${program} was stopped (${error.signal ?? error.code})`);
  const start = Math.max(0, said.search(/^Error: /m));
  const quote = said.slice(start).replace(/^Error: |\s*Use --debug flag to render out invalid YAML/g, "");
  return new RenderFailure(`${program} failed`, quote.trim());
}

/** Runs `helm` and `kustomize` with no credentials, plugins or other programs in reach, and within the limits. */
export class Runner {
  private readonly inTurn: LimitFunction;
  private readonly programs = new LRUCache<Program, Promise<string>>({ max: 2, ttl: SEARCH_AGAIN_MS });

  constructor(readonly limits: RenderLimits) {
    this.inTurn = pLimit(limits.parallel);
  }

  async run(job: ProgramRun): Promise<string> {
    const found = this.programs.get(job.program) ?? findProgram(job.program);
    if (!this.programs.has(job.program)) this.programs.set(job.program, found);
    const path = resolve(await found);
    return this.inTurn(async () => {
      const home = await realpath(await mkdtemp(join(tmpdir(), "holdfast-render-")));
      try {
        write(join(home, "files"), job.files);
        return await this.confined(path, job, home);
      } finally {
        await rm(home, { recursive: true, force: true });
      }
    });
  }

  private confined(path: string, { program, args, stdin }: ProgramRun, home: string) {
    const { seconds, memoryMib, outputMib } = this.limits;
    const cwd = join(home, "files");
    const env = {
      HOME: home,
      TMPDIR: home,
      PATH: join(home, "none"),
      KUBECONFIG: "/dev/null",
      HELM_NO_PLUGINS: "1",
      TZ: "UTC",
      GOMAXPROCS: String(THREADS),
      // A run is short, and GOMEMLIMIT bounds its heap, so it need not collect often.
      GOGC: "400",
      GOMEMLIMIT: `${Math.ceil(memoryMib / 2)}MiB`,
    } as unknown as NodeJS.ProcessEnv;
    const ceilings = [Math.ceil(seconds + 1) * THREADS, memoryMib * 1024].map(String);
    return new Promise<string>((succeed, fail) => {
      const child = execFile(
        "/bin/sh",
        ["-c", CONFINED, program, ...ceilings, path, ...args],
        { cwd, env, timeout: seconds * 1000, killSignal: "SIGKILL", maxBuffer: outputMib * MIB },
        (error, output, said) =>
          error ? fail(failureOf(program, error, said.replaceAll(`${cwd}/`, ""), this.limits)) : succeed(output),
      );
      child.stdin?.on("error", () => {}).end(stdin);
    });
  }
}
