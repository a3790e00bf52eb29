import { once } from "node:events";
import { connect, createServer } from "node:net";
import { listen } from "@/lib/base/listen";

/** What a Service does for pods: each connection goes to the next port that listens. */
export async function startService(ports) {
  let turn = 0;

  async function backend() {
    const first = turn++;
    for (const at of ports.keys()) {
      const socket = connect(ports[(first + at) % ports.length], "127.0.0.1");
      if (await once(socket, "connect").catch(() => false)) return socket;
    }
  }

  const server = createServer({ noDelay: true }, async (caller) => {
    caller.on("error", () => {});
    const callee = await backend();
    if (!callee || caller.destroyed) return [caller, callee].map((socket) => socket?.destroy());
    callee.setNoDelay().on("error", () => {});
    callee.on("close", () => caller.destroy());
    caller.on("close", () => callee.destroy());
    caller.pipe(callee).pipe(caller);
  });
  return { url: `https://127.0.0.1:${await listen(server, "127.0.0.1", 0)}`, stop: () => server.close() };
}
