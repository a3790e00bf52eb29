import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream/promises";

/**
 * A process that stands between the API server and a webhook. It times each turn, from the API server's first byte to
 * the last that answers it, so a TLS handshake counts too. The webhook's own metric would leave out the time that a
 * request waits for a busy process. It sends its port, and then answers each message with the times since the last.
 */

interface Turn {
  askedAt: number;
  answeredAt?: number;
}

const turns: Turn[] = [];

const server = createServer({ noDelay: true }, (caller) => {
  const webhook = connect({ port: Number(process.argv[2]), host: "127.0.0.1", noDelay: true });
  let turn: Turn | undefined;
  caller.on("data", () => {
    if (turn && !turn.answeredAt) return;
    turn = { askedAt: performance.now() };
    turns.push(turn);
  });
  webhook.on("data", () => {
    if (turn) turn.answeredAt = performance.now();
  });
  pipeline(caller, webhook, caller).catch(() => {});
});

server.listen(0, "127.0.0.1", () => process.send?.((server.address() as AddressInfo).port));
process.on("message", () =>
  process.send?.(turns.splice(0).flatMap(({ askedAt, answeredAt }) => (answeredAt ? answeredAt - askedAt : []))),
);
process.on("disconnect", () => process.exit());
