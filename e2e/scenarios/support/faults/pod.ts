import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { spawnTethered } from "@/sandbox/system/child";
import { patiently } from "./patience";

const READY = /(?:is listening|Holdfast is) at (\S+)/;
const AFTER_FAILED_START_MS = 500;

/** One process of the built program, started again whenever it ends, as a kubelet would. */
export function startPod(name, args, { bin, note, onCrash }) {
  let child;
  let wanted = Promise.resolve(true);

  async function live() {
    const own = spawnTethered({ program: process.execPath, args: [pod.bin, ...args] }, "pipe");
    child = own;
    for (const input of [own.process.stdout, own.process.stderr]) {
      createInterface({ input }).on("line", (line) => {
        note(`${name}: ${line}`);
        if (child === own) pod.url ??= READY.exec(line)?.[1];
      });
    }
    const status = await own.exited;
    if (child !== own) return;
    // A start may fail, since it needs the API server.
    if (pod.url) onCrash(`${name} ended by itself, with status ${status}`);
    pod.url = undefined;
    await sleep(AFTER_FAILED_START_MS);
  }

  const pod = {
    name,
    /** The program that it runs at its next start. */
    bin,
    /** Set while it serves. */
    url: undefined,
    ready: () => patiently(`${name} to serve`, () => pod.url),
    /** SIGKILL. It starts again once `until` resolves, unless that is with `false`. */
    async kill(until = undefined) {
      const dying = child;
      child = undefined;
      pod.url = undefined;
      wanted = Promise.all([wanted, until]).then((all) => !all.includes(false));
      await dying?.kill();
    },
    /** SIGSTOP, until the function that it returns is called. */
    freeze() {
      const group = -child.process.pid;
      process.kill(group, "SIGSTOP");
      return () => process.kill(group, "SIGCONT");
    },
    stop: () => pod.kill(false),
  };
  void (async () => {
    for (let seen; ; ) {
      seen = wanted;
      if (!(await seen)) return;
      if (seen === wanted) await live();
    }
  })();
  return pod;
}
