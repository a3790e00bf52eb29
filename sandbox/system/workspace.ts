import { spawn } from "node:child_process";
import { once, setMaxListeners } from "node:events";
import {
  appendFileSync,
  closeSync,
  fstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "@/lib/base/errors";
import type { Stoppable } from "../types";
import { type Command, type RunOptions, run, spawnTethered } from "./child";
import { until } from "./wait";

// The pause lets the servers die first, so that none writes into the folder again.
const REMOVE_WHEN_ORPHANED = 'read -r released || { sleep 1; rm -rf "$1"; }';
const LOG_TAIL_LINES = 10;

/** A temporary folder and everything that runs in it. */
export class Workspace {
  readonly dir = mkdtempSync(join(tmpdir(), "holdfast-sandbox-"));
  private readonly stopping = new AbortController();
  readonly signal = this.stopping.signal;
  private readonly owned: Stoppable[] = [];
  private readonly ports = new Set<number>();
  private stopped?: Promise<void>;
  private readonly janitor = spawn("/bin/sh", ["-c", REMOVE_WHEN_ORPHANED, "janitor", this.dir], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  private readonly janitorExited = once(this.janitor, "exit");

  constructor() {
    setMaxListeners(0, this.signal);
    mkdirSync(join(this.dir, "logs"));
  }

  own<T extends Stoppable>(thing: T) {
    if (this.signal.aborted) void thing.stop();
    this.signal.throwIfAborted();
    this.owned.push(thing);
    return thing;
  }

  write(path: string, content: string | Buffer, mode = 0o600) {
    this.signal.throwIfAborted();
    const file = join(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  /** Gives `use` a new folder that holds these files, and removes it afterwards. */
  async withTree<T>(files: Record<string, string | Buffer>, use: (root: string) => Promise<T>) {
    const root = mkdtempSync(join(this.dir, "tree-"));
    for (const [path, content] of Object.entries(files)) this.write(join(root.slice(this.dir.length), path), content);
    return use(root).finally(() => rm(root, { recursive: true, force: true }));
  }

  logger = (name: string) => (line: string) => {
    if (!this.signal.aborted) appendFileSync(this.logFile(name), `${new Date().toISOString()} ${line}\n`);
  };

  run(command: Command, options?: RunOptions) {
    return run(command, { signal: this.signal, ...options });
  }

  /** Starts a server and waits for `isReady`. If it exits first, the error quotes the end of its log. */
  async serve(name: string, command: Command, isReady: (readLog: () => string) => unknown = () => true) {
    this.signal.throwIfAborted();
    const log = openSync(this.logFile(name), "a");
    const start = fstatSync(log).size;
    const readLog = () => (this.signal.aborted ? "" : readFileSync(this.logFile(name)).toString("utf8", start));
    const child = spawnTethered(command, log);
    closeSync(log);
    const server = this.own({ stop: child.kill });
    const alive = new AbortController();
    void child.exited.then(() => alive.abort());
    await until(name, () => isReady(readLog), alive.signal).catch((error) => {
      const tail = readLog().trimEnd().split("\n").slice(-LOG_TAIL_LINES).join("\n");
      throw new Error(`${alive.signal.aborted ? `${name} exited while starting` : messageOf(error)}\n${tail}`);
    });
    return server;
  }

  async freePort(): Promise<number> {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const { port } = probe.address() as AddressInfo;
    await once(probe.close(), "close");
    if (this.ports.has(port)) return this.freePort();
    this.ports.add(port);
    return port;
  }

  stop() {
    this.stopped ??= this.tearDown();
    return this.stopped;
  }

  private async tearDown() {
    this.stopping.abort(new Error("The sandbox has stopped"));
    await Promise.allSettled(this.owned.map(async (thing) => thing.stop()));
    try {
      await rm(this.dir, { recursive: true, force: true, maxRetries: 5 });
    } finally {
      this.janitor.stdin.end("\n");
      await this.janitorExited;
    }
  }

  private logFile(name: string) {
    return join(this.dir, "logs", `${name}.log`);
  }
}
