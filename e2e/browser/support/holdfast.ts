import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../../bin/holdfast.js", import.meta.url));

const PRINTED_URL = /(?:Holdfast is|listens) at (http:\/\/\S+)\s/;
const START_TIMEOUT_MS = 600_000;

/** Starts the built program on a free port, and resolves once it has printed its URL. */
export async function startHoldfast(args: string[], env = {}) {
  const child = spawn(process.execPath, [BIN, ...args, "--port", "0"], {
    stdio: ["ignore", "pipe", "pipe"],
    env: { ...process.env, ...env },
  });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGINT");
    await exited;
  };
  const deadline = setTimeout(stop, START_TIMEOUT_MS);
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const printed = PRINTED_URL.exec(output)?.[1];
        if (printed) resolve(printed);
      });
    }
    exited.then(() => reject(new Error(`holdfast ${args.join(" ")} ended without a URL:\n${output}`)), reject);
  }).finally(() => clearTimeout(deadline));
  return { url, stop };
}
